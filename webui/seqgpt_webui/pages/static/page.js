// What only a browser can do: notice that the service is down, time its requests, hold cookies.
window.seqgpt = (() => {
  const root = new URL(seqgptPage.path ? "../" : "./", location.href);
  const plainFetch = window.fetch.bind(window);
  const call = (path, options) => plainFetch(new URL(path, root), options);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  const GIVE_UP_MS = 10_000;
  const RECORD_WAIT_MS = 500;

  // A request's status and how long it took. The browser's own record is best, since a busy page
  // cannot lengthen it. It is observed as it is made: the page's shared buffer loses records.
  async function time(path) {
    const address = new URL(path, root).href;
    let observer;
    const recordedMs = new Promise((resolve) => {
      observer = new PerformanceObserver((list) => list.getEntriesByName(address).forEach((entry) => resolve(entry.duration)));
      observer.observe({ type: "resource" });
    });
    const startedMs = performance.now();
    try {
      const response = await call(path, { method: "POST", signal: AbortSignal.timeout(GIVE_UP_MS) });
      await response.arrayBuffer();
      const clockedMs = performance.now() - startedMs;
      const ms = response.ok ? await Promise.race([recordedMs, pause(RECORD_WAIT_MS).then(() => clockedMs)]) : null;
      return { status: response.status, ms };
    } catch {
      return { status: 0, ms: null };
    } finally {
      observer.disconnect();
    }
  }

  let isDown = false;
  let lastTripMs = null;
  async function ping() {
    const isMeasured = lastTripMs !== null && document.querySelector("#diagnostics .verdict")?.offsetParent;
    const { status, ms } = await time(isMeasured ? `v1/ping?last_ms=${lastTripMs}` : "v1/ping");
    const answers = status > 0 && status < 500;
    if (isDown && answers) await reloadIfChanged();
    [isDown, lastTripMs] = [!answers, ms];
    document.body.classList.toggle("unreachable", isDown);
    // Behind a proxy that rewrites Host, the page loads and then all that it sends is refused.
    document.body.classList.toggle("is-refused", status === 403);
    document.querySelector("[data-own-address]")?.replaceChildren(root.href);
  }
  (async () => {
    for (;;) {
      if (!document.hidden || isDown) await ping();
      await pause(1000);
    }
  })();

  async function reloadIfChanged() {
    const wiring = (config) => JSON.stringify(config.dependencies.map((event) => [event.api_name, event.inputs, event.js]));
    const now = await plainFetch("config").then((response) => response.json()).catch(() => gradio_config);
    if (wiring(now) === wiring(gradio_config) && !document.querySelector("[data-reload-when-back]")) return;
    location.reload();
    await pause(GIVE_UP_MS);
  }

  // The page's own requests, uploads too, wait out an outage and are then sent again.
  async function fetchPatiently(address, options) {
    for (;;) {
      while (isDown) await pause(200).then(() => options?.signal?.throwIfAborted());
      const sending = plainFetch(address, options);
      // Gradio shows the body of a refused upload, so it gets the sentence alone.
      const isFull = (await sending.catch(() => null))?.status === 507 && String(address).includes("/upload");
      if (isFull) return new Response((await (await sending).json()).error.message, { status: 507 });
      const hasFailed = await sending.then((response) => response.status >= 500, () => !options?.signal?.aborted);
      if (hasFailed) await ping();
      if (!hasFailed || !isDown) return sending;
    }
  }

  // Gradio has no setting for this. Its events and uploads would fail, and reload the page.
  window.fetch = fetchPatiently;

  const remember = (name, value) => (document.cookie = `seqgpt_${name}=${value}; path=/; max-age=31536000; samesite=lax`);
  remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  document.addEventListener("click", (event) => {
    const language = event.target.closest?.("[data-language]")?.dataset.language;
    if (language) remember("language", language);
  });

  return {
    root,
    post(name, body, signal) {
      const headers = { "Content-Type": "application/json" };
      return fetch(new URL(`page/${seqgptPage.language}/${name}`, root), { method: "POST", headers, body: JSON.stringify(body), signal });
    },
    async signIn(token) {
      const headers = { "Content-Type": "application/json" };
      await call("v1/admin/session", { method: "POST", headers, body: JSON.stringify({ token }) });
      return "";
    },
    async signOut() {
      await call("v1/admin/session", { method: "DELETE" });
      return "";
    },
    async timeProbe() {
      const [visit] = performance.getEntriesByType("navigation");
      const isName = /[a-z]/i.test(location.hostname) && !location.hostname.startsWith("[");
      return JSON.stringify({
        probe_ms: (await time("v1/admin/probe")).ms,
        lookup_ms: isName ? visit.domainLookupEnd - visit.domainLookupStart : null,
      });
    },
  };
})();
