// What only a browser can do: time its own requests, hold cookies, and notice a restart.
window.seqgpt = (() => {
  const root = () => new URL(location.pathname.endsWith("/zh/") ? "../" : "./", location.origin + location.pathname);
  const call = (path, options) => fetch(new URL(path, root()), options);

  // The browser's own record of a request, which a busy page cannot lengthen.
  async function time(path, options) {
    performance.clearResourceTimings();
    const response = await call(path, options);
    await response.arrayBuffer();
    await new Promise((resolve) => setTimeout(resolve, 50));
    return response.ok ? (performance.getEntriesByName(response.url).at(-1)?.duration ?? null) : null;
  }

  let lastTripMs = null;
  let wasDown = false;
  async function ping() {
    const verdict = document.querySelector("#diagnostics .verdict");
    if (verdict?.offsetParent && !document.hidden) {
      try {
        lastTripMs = await time(lastTripMs === null ? "v1/ping" : `v1/ping?last_ms=${lastTripMs}`);
        if (wasDown && lastTripMs !== null && document.querySelector("[data-reload-when-back]")) location.reload();
        wasDown = lastTripMs === null;
      } catch {
        [lastTripMs, wasDown] = [null, true];
      }
      // Figures that can no longer be refreshed must not pass for live ones.
      document.body.classList.toggle("unreachable", wasDown);
    }
    setTimeout(ping, 1000);
  }
  ping();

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
        probe_ms: await time("v1/admin/probe", { method: "POST" }).catch(() => null),
        lookup_ms: isName ? visit.domainLookupEnd - visit.domainLookupStart : null,
      });
    },
  };
})();
