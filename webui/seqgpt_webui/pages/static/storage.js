// What the browser keeps of somebody's work. `gr.BrowserState` is one value for all tabs, so a
// reload would bring another tab's text. Here it finds its own, and a new tab the latest of any.
(() => {
  const PREFIX = `seqgpt:${seqgpt.root.pathname}:kept:`;
  const stores = () => [sessionStorage, localStorage];
  let isCleared = false;

  function quietly(action) {
    try {
      return action();
    } catch {} // storage may be full or switched off
  }

  function load(key) {
    return quietly(() => JSON.parse(stores().map((store) => store.getItem(PREFIX + key)).find(Boolean)));
  }

  function save(key, value) {
    if (!isCleared) quietly(() => stores().forEach((store) => store.setItem(PREFIX + key, JSON.stringify(value))));
  }

  function forget() {
    isCleared = true;
    for (const store of stores()) {
      for (const key of Object.keys(store)) if (key.startsWith(`seqgpt:${seqgpt.root.pathname}:`)) store.removeItem(key);
    }
  }

  document.addEventListener("click", async ({ target }) => {
    if (!target.dataset?.clear || !confirm(target.dataset.clear)) return;
    forget();
    await seqgpt.post("clear", {}, AbortSignal.timeout(2000)).catch(() => {});
    if (seqgpt.address().upload) location.hash = "projects";
    location.reload();
  });
  // Clear in one tab holds for all of them.
  addEventListener("storage", ({ key, newValue }) => {
    if (!key?.startsWith(PREFIX) || newValue !== null || isCleared) return;
    forget();
    location.reload();
  });

  Object.assign(seqgpt, { load, save });
})();
