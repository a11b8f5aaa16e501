// What only a browser can do: time its own requests, hold cookies, and notice a restart.
window.seqgpt = (() => {
  const root = () => new URL(location.pathname.endsWith("/zh/") ? "../" : "./", location.origin + location.pathname);
  const call = (path, options) => fetch(new URL(path, root()), options);

  const GIVE_UP_MS = 10_000;
  const RECORD_WAIT_MS = 500;

  // How long a request took, or null if it failed. The browser's own record is best, since a busy
  // page cannot lengthen it. It is observed as it is made: the page's shared buffer loses records.
  async function time(path, options) {
    const address = new URL(path, root()).href;
    let observer;
    const recordedMs = new Promise((resolve) => {
      observer = new PerformanceObserver((list) => list.getEntriesByName(address).forEach((entry) => resolve(entry.duration)));
      observer.observe({ type: "resource" });
    });
    const startedMs = performance.now();
    try {
      const response = await call(path, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
      await response.arrayBuffer();
      if (!response.ok) return null;
      const clockedMs = performance.now() - startedMs;
      return await Promise.race([recordedMs, new Promise((resolve) => setTimeout(resolve, RECORD_WAIT_MS, clockedMs))]);
    } catch {
      return null;
    } finally {
      observer.disconnect();
    }
  }

  let lastTripMs = null;
  let wasDown = false;
  async function ping() {
    const verdict = document.querySelector("#diagnostics .verdict");
    if (verdict?.offsetParent && !document.hidden) {
      lastTripMs = await time(lastTripMs === null ? "v1/ping" : `v1/ping?last_ms=${lastTripMs}`);
      if (wasDown && lastTripMs !== null && document.querySelector("[data-reload-when-back]")) location.reload();
      wasDown = lastTripMs === null;
      // Figures that can no longer be refreshed must not pass for live ones.
      document.body.classList.toggle("unreachable", wasDown);
    }
    setTimeout(ping, 1000);
  }
  ping();

  // Behind a proxy that rewrites Host, the page loads and then all that it sends is refused.
  async function checkAddress() {
    const place = document.querySelector("[data-own-address]");
    if (!place) return setTimeout(checkAddress, 200);
    const response = await call("v1/ping", { method: "POST" }).catch(() => null);
    place.textContent = root().href;
    document.body.classList.toggle("is-refused", response?.status === 403);
  }
  checkAddress();

  document.addEventListener("click", (event) => {
    const language = event.target.closest?.("[data-language]")?.dataset.language;
    if (language) document.cookie = `seqgpt_language=${language}; path=/; max-age=31536000; samesite=lax`;
  });

  return {
    async signIn(token) {
      const headers = { "Content-Type": "application/json" };
      await call("v1/admin/session", { method: "POST", headers, body: JSON.stringify({ token }) });
      return "";
    },
    showJob() {
      if (document.querySelector("#file-outcome .notice")) return;
      document.activeElement.blur();
      document.querySelector("#job").scrollIntoView({ behavior: "smooth", block: "center" });
    },
    async signOut() {
      await call("v1/admin/session", { method: "DELETE" });
      return "";
    },
    async timeProbe() {
      const [visit] = performance.getEntriesByType("navigation");
      const isName = /[a-z]/i.test(location.hostname) && !location.hostname.startsWith("[");
      return JSON.stringify({
        probe_ms: await time("v1/admin/probe", { method: "POST" }),
        lookup_ms: isName ? visit.domainLookupEnd - visit.domainLookupStart : null,
      });
    },
  };
})();
