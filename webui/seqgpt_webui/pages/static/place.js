// Gradio reloads the page after any lost connection. The open tab and the typed text outlive that.
(() => {
  const KEY = "seqgpt-place";
  const TABS = "[role=tab][data-tab-id]";
  const boxes = () => [...document.querySelectorAll(".block[id]:not([id='']) textarea")].map((box) => [box.closest(".block").id, box]);
  // What is left here has not been put back yet: a tab's boxes exist only once it has been opened.
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? '{"tabs": [], "texts": {}}');

  addEventListener("pagehide", () => {
    const open = [...document.querySelectorAll(`${TABS}[aria-selected=true]`)].map((tab) => tab.dataset.tabId);
    const typed = boxes().filter(([, box]) => box.value).map(([id, box]) => [id, box.value]);
    const place = { tabs: kept.tabs.length ? kept.tabs : open.reverse(), texts: { ...kept.texts, ...Object.fromEntries(typed) } };
    sessionStorage.setItem(KEY, JSON.stringify(place));
  });

  // Somebody who has already begun stays where they are.
  for (const kind of ["pointerdown", "beforeinput"]) addEventListener(kind, () => (kept.tabs = []), { capture: true, once: true });

  const restoring = setInterval(() => {
    if (!document.querySelector("#status [data-connected]")) return;
    // Opening a tab redraws the page, which can wipe a box that was filled at that moment.
    // So tabs go first, and a text is let go only when a later turn finds its box still filled.
    if (kept.tabs.length) {
      document.querySelector(`${TABS}[data-tab-id="${kept.tabs.shift()}"][aria-selected=false]`)?.click();
      return;
    }
    for (const [id, box] of boxes().filter(([id]) => id in kept.texts)) {
      if (box.value) {
        delete kept.texts[id];
      } else {
        box.value = kept.texts[id];
        box.dispatchEvent(new Event("input", { bubbles: true }));
      }
    }
    if (!Object.keys(kept.texts).length) clearInterval(restoring);
  }, 200);
})();
