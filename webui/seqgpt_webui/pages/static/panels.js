// Controls inside a panel. A click on a button with `data-do`, or a change of a box with it, sends
// the panel's named boxes, that JSON, and the box's own `value`. With `data-to` the JSON alone goes
// to another panel. An answer can `data-fill` a box of the page, and `data-refresh` other panels.
(() => {
  const REFRESH_AFTER_MS = 500;
  const elementOf = (name) => document.querySelector(`[data-panel="${name}"]`);

  const parsed = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

  function named(element) {
    const values = {};
    for (const box of element?.querySelectorAll("[name]") ?? []) {
      if (box.type === "checkbox" && !box.checked) continue;
      if (box.name.endsWith("[]")) (values[box.name.slice(0, -2)] ??= []).push(box.value);
      else values[box.name] = box.value;
    }
    return values;
  }

  async function act(control) {
    const { do: said, to, confirm: question } = control.dataset;
    const element = control.closest("[data-panel]");
    if (question && !confirm(question)) return;
    const value = control.type === "checkbox" ? control.checked : control.value;
    const own = control.matches("select, input") ? { value } : {};
    if (to) elementOf(to)?.closest(".column")?.scrollIntoView({ behavior: "smooth", block: "nearest" });
    await seqgpt.askAgain(to ?? element.dataset.panel, { ...(to ? {} : named(element)), ...own, ...JSON.parse(said) });
    if (to) elementOf(to)?.scrollIntoView({ behavior: "smooth", block: "nearest" });
    else if (control.name) element.querySelector(`[name="${control.name}"]`)?.focus({ preventScroll: true });
  }

  // One after the other, each with the state of its row that the last one left.
  let lastChange = Promise.resolve();
  function changeCell(box) {
    const [element, { cell, do: shown }, { value }] = [box.closest("[data-panel]"), box.dataset, box];
    const [name, controls, before] = [element.dataset.panel, named(element), seqgpt.latest(element.dataset.panel)];
    lastChange = lastChange.then(() => {
      const html = seqgpt.latest(name);
      if (html !== before && html.includes("notice bad")) return;
      const now = [...parsed(html).querySelectorAll("[data-cell]")].find((own) => own.dataset.cell === cell);
      return seqgpt.askAgain(name, { ...controls, value, ...JSON.parse(now?.dataset.do ?? shown) });
    });
  }

  const waiting = {};
  function refresh(name) {
    clearTimeout(waiting[name]);
    waiting[name] = setTimeout(() => {
      const element = elementOf(name);
      // What somebody is doing there goes first.
      if (seqgpt.isAsking(name) || element?.querySelector("[name$='[]']:checked, :is(input, textarea):focus")) return refresh(name);
      // A secret that is shown once, or a question, stays for as long as its form does.
      if (element?.matches(":not(.stale)") && element.querySelector("[data-keep]")) return;
      seqgpt.askAgain(name, { ...named(element), offset: element?.querySelector("[data-offset]")?.dataset.offset ?? 0 });
    }, REFRESH_AFTER_MS);
  }

  seqgpt.refresh = refresh;
  seqgpt.obey = (html) => {
    const content = parsed(html);
    for (const { dataset } of content.querySelectorAll("[data-fill]")) {
      const box = document.querySelector(`#${dataset.fill} :is(textarea, input)`);
      box.value = JSON.parse(dataset.value);
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    for (const { dataset } of content.querySelectorAll("[data-refresh]")) dataset.refresh.split(" ").forEach(refresh);
  };

  async function savePicture(svg) {
    const { width, height } = svg.viewBox.baseVal;
    const copy = svg.cloneNode(true);
    Object.entries({ width, height }).forEach((pair) => copy.setAttribute(...pair));
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}` });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height + 40 });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, 0, 20, 2 * width, 2 * height);
    canvas.toBlob((picture) => Object.assign(document.createElement("a"), { href: URL.createObjectURL(picture), download: "seqgpt-chart.png" }).click());
  }

  document.addEventListener("click", ({ target, detail }) => {
    const control = target.closest?.(":is(button, g)[data-do]");
    // The second half of a double click would land on whatever has taken the button's place.
    if (control && detail < 2) act(control);
    if (target.matches?.("[data-show]")) elementOf(target.dataset.show).scrollIntoView({ behavior: "smooth" });
    if (target.matches?.("[data-picture]")) savePicture(target.closest(".chart").querySelector("svg"));
  });
  document.addEventListener("keydown", ({ target, key }) => key === "Enter" && target.matches?.("g[data-do]") && act(target));
  document.addEventListener("change", ({ target }) => {
    if (target.matches?.("[data-cell]")) changeCell(target);
    else if (target.matches?.("[data-do]")) act(target);
    if (target.matches?.("[data-tick-all]")) target.closest("table").querySelectorAll("[name='ticked[]']").forEach((box) => (box.checked = target.checked));
  });
})();
