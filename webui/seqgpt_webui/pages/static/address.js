// The address says all that is on screen: `#findings?project=…&by=date`. A browser sends no server
// or proxy what follows the #, so a search stays out of their logs. Gradio's own pages would load
// the whole app again for each step.
(() => {
  // Those of Analyze that the model can serve.
  let tasks = seqgptPage.screens.analyze;
  let lastTask;

  function address() {
    const [, screen, query] = location.hash.match(/^#?([a-z]*)(?:\?(.*))?$/) ?? [];
    const isKnown = Object.values(seqgptPage.screens).flat().includes(screen);
    return { ...Object.fromEntries(new URLSearchParams(query)), screen: isKnown ? screen : tasks[0] };
  }

  // An empty value takes its key out.
  function go(changes) {
    const { screen, ...keys } = { ...address(), ...changes };
    const query = new URLSearchParams(Object.entries(keys).filter(([, value]) => value !== "" && value !== null));
    location.hash = query.size ? `${screen}?${query}` : screen;
  }

  const mainTab = () => Object.keys(seqgptPage.screens).find((tab) => seqgptPage.screens[tab].includes(address().screen));

  // The updates for the two rows of tabs.
  function openTabs() {
    if (mainTab() === "analyze") lastTask = address().screen;
    return [mainTab(), lastTask ?? tasks[0]].map((selected) => ({ __type__: "update", selected }));
  }

  function offerTasks(offered) {
    tasks = offered.split(" ");
    const isOffered = tasks.includes(address().screen);
    if (mainTab() === "analyze" && !isOffered) location.replace(`#${tasks[0]}`);
    else if (mainTab() === "analyze") dispatchEvent(new HashChangeEvent("hashchange"));
  }

  // For the component that stands for the address among Gradio's: an input, an output and an event.
  function mountAddress(props, trigger, watch) {
    function tell() {
      document.body.dataset.screen = address().screen;
      trigger("navigate");
    }
    addEventListener("hashchange", tell);
    watch("value", () => props.value && (location.hash = props.value));
    tell();
  }

  function showBanner(html) {
    document.querySelector("#banner")?.remove();
    document.body.insertAdjacentHTML("afterbegin", `<div class="html-container" id="banner">${html}</div>`);
  }

  // An invitation or a personal link. Its secret is not left in the browser's history.
  async function followLink() {
    const [, project, secret] = location.hash.match(/^#join=(\w+)\.([\w-]+)$/) ?? [];
    const [, key] = location.hash.match(/^#me=(.*)$/) ?? [];
    if (!project && key === undefined) return;
    history.replaceState(null, "", location.pathname);
    const reply = await (project ? seqgpt.post("join", { project, secret }) : seqgpt.post("me", { key, root: seqgpt.root }));
    const html = await reply.text();
    if (html) showBanner(html);
    else location.replace(project ? `#check?project=${project}` : "#projects");
  }
  followLink();
  addEventListener("hashchange", followLink);

  document.addEventListener("click", async ({ target }) => {
    if (target.matches?.("a[data-language]")) target.hash = location.hash;
    // Gradio's `select` also fires when the address opens a tab, so it cannot tell a click.
    const tab = target.closest?.("[data-tab-id]")?.dataset.tabId;
    if (tab) location.hash = tab === "analyze" ? (lastTask ?? tasks[0]) : tab;
    if (!target.matches?.("#banner button")) return;
    document.querySelector("#banner").remove();
    if (!target.dataset.me) return;
    await seqgpt.post("me", { key: target.dataset.me, is_confirmed: true });
    location.replace("#projects");
    location.reload();
  });

  Object.assign(seqgpt, { address, go, openTabs, offerTasks, mountAddress });
})();
