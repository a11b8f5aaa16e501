// Taking away what is on screen: to the clipboard, as a file, or a chart as a picture.
(() => {
  function download(blob, name) {
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
  }

  // Unlike navigator.clipboard, this also works on a page that is not served over https.
  function copy(text) {
    function fill(event) {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    }
    document.addEventListener("copy", fill, { once: true });
    return document.execCommand("copy");
  }

  async function savePicture(svg) {
    const [width, height] = [2 * svg.width.baseVal.value, 2 * svg.height.baseVal.value];
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}` });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: width + 80, height: height + 80 });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, 40, 40, width, height);
    canvas.toBlob((picture) => download(picture, "seqgpt-chart.png"));
  }

  document.addEventListener("click", ({ target, detail }) => {
    const { copy: copied, download: content, name = "seqgpt.csv", picture } = target.dataset ?? {};
    if (detail > 1) return;
    if (copied) target.classList.toggle("done", copy(JSON.parse(copied)));
    if (content) download(new Blob([name.endsWith(".csv") ? "\ufeff" : "", JSON.parse(content)]), name);
    if (picture !== undefined) savePicture(target.closest(".chart").querySelector("svg"));
  });
})();
