// What people expect of a table: several lines pasted into one cell fill it, and one box ticks all.
(() => {
  document.addEventListener("paste", (event) => {
    const { question } = event.target.dataset ?? {};
    const value = event.clipboardData.getData("text/plain");
    if (!question || !/\t|\n./.test(value.trim()) || (event.target.matches("textarea") && event.target.value)) return;
    event.preventDefault();
    const editor = Object.values(seqgpt.panels).find((panel) => panel.element.contains(event.target));
    editor.ask({ do: "paste", question, value });
  });

  document.addEventListener("change", ({ target }) => {
    if (!target.matches?.("[data-tick-all]")) return;
    for (const box of target.closest(".rows").querySelectorAll("[name='ticked[]']")) {
      if (box.checked !== target.checked) box.click();
    }
  });
})();
