// The browser's half of forms.py: keeps forms, answers and tabs, and does the asking.
(() => {
  const PREFIX = `seqgpt:${seqgpt.root.pathname}:`;
  const { language, formOf } = seqgptPage;
  // A reload finds this tab's own work, and a new tab the latest of any.
  const stores = () => [sessionStorage, localStorage];
  let isCleared = false;
  const quietly = (action) => {
    try {
      return action();
    } catch {} // storage may be full or switched off
  };
  const load = (key) => quietly(() => JSON.parse(stores().map((store) => store.getItem(PREFIX + key)).find(Boolean)));
  const save = (key, value) => isCleared || quietly(() => stores().forEach((store) => store.setItem(PREFIX + key, JSON.stringify(value))));

  const forms = {};
  const recalled = new Set();
  const panels = {};
  const panelOf = (name) => (panels[name] ??= load(`${language}:${name}`) ?? {});
  // Gradio has both for a box that was never filled.
  const plain = (values) => JSON.stringify(values, (_, value) => value ?? "");
  const painted = new WeakMap();

  // Only the browser knows the address by which it has come.
  function fillAddresses(element) {
    for (const link of element.querySelectorAll("[data-address]:empty")) link.textContent = seqgpt.root + link.dataset.address;
  }

  // Gradio makes a tab's elements only when it is opened, so this runs again and again.
  function paint() {
    for (const element of document.querySelectorAll("[data-panel]")) {
      const { html, form, asked, stop } = panelOf(element.dataset.panel);
      const content = element.querySelector("[data-content]");
      // Somebody who is filling in cells is interrupted only by a refusal.
      if (content.querySelector("input[data-cell]:focus") && !html?.includes("notice bad")) continue;
      if ((painted.get(content) ?? "") !== (html ?? "")) content.innerHTML = html ?? "";
      painted.set(content, html);
      fillAddresses(content);
      element.classList.toggle("busy", Boolean(stop));
      element.classList.toggle("stale", Boolean(html) && form in forms && plain(forms[form]) !== asked);
    }
  }

  function reveal(element) {
    const { top, bottom } = element?.getBoundingClientRect() ?? {};
    if (top > innerHeight - 120 || bottom < 0) element.scrollIntoView({ behavior: "smooth", block: "center" });
  }

  const post = (name, body, signal) =>
    fetch(new URL(`page/${language}/${name}`, seqgpt.root), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal,
    });

  function asNotice(text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: text });
    return notice.outerHTML;
  }

  async function send(name, form, body, isKept) {
    const [panel, asked, stop] = [panelOf(name), plain(forms[form]), new AbortController()];
    const element = document.querySelector(`[data-panel="${name}"]`);
    panel.stop?.abort();
    Object.assign(panel, { stop, sent: plain(body) });
    paint();
    if (isKept) reveal(element);
    const html = await post(name, body, stop.signal)
      .then(async (response) => (response.ok ? response.text() : asNotice((await response.json()).error.message)))
      .catch(() => asNotice(element?.dataset.failed));
    if (panel.stop === stop) panel.stop = null;
    if (!stop.signal.aborted) {
      Object.assign(panel, { html, form, asked });
      if (isKept) save(`${language}:${name}`, { html, form, asked });
      seqgpt.obey(html);
    }
    paint();
    if (isKept && !stop.signal.aborted) reveal(element);
  }

  function forget() {
    isCleared = true;
    for (const store of stores()) Object.keys(store).filter((key) => key.startsWith(PREFIX)).forEach((key) => store.removeItem(key));
  }

  Object.assign(seqgpt, {
    isAsking: (name) => Boolean(panelOf(name).stop),

    note(name, keys, values) {
      forms[name] = Object.fromEntries(keys.map((key, at) => [key, values[at]]));
      if (recalled.has(name)) save(name, forms[name]);
      paint();
    },

    // What has been typed in the meantime stays.
    recall(name, initial, now) {
      const kept = load(name) ?? {};
      const values = Object.entries(initial).map(([key, first], at) => (plain(now[at]) === plain(first) && key in kept ? kept[key] : now[at]));
      recalled.add(name);
      forms[name] = { ...forms[name], ...Object.fromEntries(Object.keys(initial).map((key, at) => [key, values[at]])) };
      return values.length === 1 ? values[0] : values;
    },

    // The newest wins, and a second click on what is under way only waits for it.
    ask(name, form, more = {}, isKept = false) {
      const [panel, body] = [panelOf(name), { ...forms[form], ...more }];
      if (!panel.stop || panel.sent !== plain(body)) panel.answered = send(name, form, body, isKept);
      return panel.answered;
    },

    latest: (name) => panelOf(name).html ?? "",
    askAgain: (name, more) => seqgpt.ask(name, formOf[name], more),
    clear(name) {
      panelOf(name).stop?.abort();
      panels[name] = {};
      save(`${language}:${name}`, {});
      paint();
    },

    showJob(news) {
      document.activeElement.blur();
      reveal(document.querySelector("#job"));
      return news.split(" ")[0];
    },
  });

  document.addEventListener("click", async ({ target, isTrusted }) => {
    const button = target.closest?.("button");
    if (!button) return;
    const { tabId, copy, download, name = "seqgpt.csv", stop, clear } = button.dataset;
    if (tabId && isTrusted) save(button.closest(".tabs").id, tabId);
    if (stop !== undefined) panelOf(button.closest("[data-panel]").dataset.panel).stop?.abort();
    if (copy) {
      // Unlike navigator.clipboard, this also works on a page that is not served over https.
      document.addEventListener("copy", (event) => (event.clipboardData.setData("text/plain", JSON.parse(copy)), event.preventDefault()), { once: true });
      button.classList.toggle("done", document.execCommand("copy"));
    }
    if (download) {
      const href = URL.createObjectURL(new Blob([name.endsWith(".csv") ? "\ufeff" : "", JSON.parse(download)]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
    }
    if (clear && confirm(clear)) {
      forget();
      await post("clear", {}, AbortSignal.timeout(2000)).catch(() => {});
      location.reload();
    }
  });
  // How far this visitor's long work has come.
  let wasBusy = false;
  setInterval(async () => {
    const lines = [...document.querySelectorAll(".panel.busy [data-progress]")];
    const isLong = wasBusy && lines.length;
    wasBusy = lines.length > 0;
    const said = isLong ? await post("progress", {}, AbortSignal.timeout(900)).then((reply) => reply.json()).catch(() => null) : "";
    for (const line of isLong ? lines : document.querySelectorAll("[data-progress]")) line.textContent = typeof said === "string" && said ? said : isLong ? line.textContent : "";
  }, 1000);

  function openFilePage() {
    save("main-tabs", "analyze");
    save("task-tabs", "file");
    isCleared = true; // nothing more is saved over these
    location.reload();
  }

  function showBanner(html) {
    document.querySelector("#banner")?.remove();
    document.body.insertAdjacentHTML("afterbegin", `<div class="html-container" id="banner">${html}</div>`);
    fillAddresses(document.querySelector("#banner"));
  }

  // A link has its secret after the #, which a browser sends to no server or proxy.
  async function followLink() {
    const [, project, secret] = location.hash.match(/^#join=(\w+)\.([\w-]+)$/) ?? [];
    const [, key] = location.hash.match(/^#me=(.*)$/) ?? [];
    if (!project && key === undefined) return;
    history.replaceState(null, "", location.pathname);
    const html = await (project ? post("join", { project, secret }) : post("me", { key })).then((reply) => reply.text());
    if (html) return showBanner(html);
    if (project) save("file", { ...load("file"), project });
    openFilePage();
  }
  followLink();
  addEventListener("hashchange", followLink);
  document.addEventListener("click", async ({ target }) => {
    if (!target.matches?.("#banner button")) return;
    if (!target.dataset.me) return document.querySelector("#banner").remove();
    await post("me", { key: target.dataset.me, is_confirmed: true });
    save("jobs", {}); // so that the newest is shown
    openFilePage();
  });

  // Clear in one tab holds for all of them.
  addEventListener("storage", ({ key, newValue }) => key?.startsWith(PREFIX) && newValue === null && !isCleared && (forget(), location.reload()));

  // The tabs that were open come back, unless somebody has already begun.
  const opening = new Set(["task-tabs", "main-tabs"]);
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => opening.clear(), { capture: true, once: true });
  function openTabs() {
    const offered = document.querySelector("#status [data-tabs]")?.dataset.tabs.split(" ");
    for (const row of offered ? opening : []) {
      const kept = load(row);
      const wanted = row === "main-tabs" || offered.includes(kept) ? kept : offered[0];
      const tab = document.querySelector(`#${row} [role=tab][data-tab-id="${wanted}"]`);
      if (!wanted || tab?.ariaSelected === "true") opening.delete(row);
      else if (tab) return tab.click();
    }
  }
  setInterval(() => (paint(), openTabs()), 150);
})();
