// The editor of further questions. Its state is the JSON in one of the form's boxes (drafts.py).
(() => {
  const box = () => document.querySelector("#drafts :is(textarea, input)");
  const read = () => JSON.parse(box()?.value || "[]");
  const slot = (own) => (own.type === "checkbox" ? "checked" : "value");
  const drawn = new WeakMap();

  function write(drafts) {
    box().value = JSON.stringify(drafts);
    box().dispatchEvent(new Event("input", { bubbles: true }));
    draw();
  }

  // Only what differs is touched, so the cursor stays where it is.
  function draw() {
    const list = document.querySelector("[data-questions]");
    if (!list || !box() || drawn.get(list) === box().value) return;
    drawn.set(list, box().value);
    const drafts = read();
    while (list.children.length > drafts.length) list.lastElementChild.remove();
    while (list.children.length < drafts.length) list.append(document.querySelector("#question-row").content.cloneNode(true));
    drafts.forEach((draft, at) => {
      const row = list.children[at];
      for (const own of row.querySelectorAll("[data-key]")) if (own[slot(own)] !== (draft[own.dataset.key] ?? "")) own[slot(own)] = draft[own.dataset.key] ?? "";
      for (const own of row.querySelectorAll("[data-for]")) own.hidden = !own.dataset.for.split(" ").includes(draft.kind);
    });
  }

  const placeOf = (element) => [...document.querySelectorAll(".question")].indexOf(element.closest(".question"));

  document.addEventListener("input", ({ target }) => {
    if (!target.matches?.(".question [data-key]")) return;
    const drafts = read();
    drafts[placeOf(target)][target.dataset.key] = target[slot(target)];
    write(drafts);
  });
  document.addEventListener("click", ({ target, detail }) => {
    if (detail > 1) return;
    if (target.matches?.("[data-add-question]")) write([...read(), { kind: "choice" }]);
    if (target.matches?.(".question [data-remove]")) write(read().filter((_, at) => at !== placeOf(target)));
  });
  setInterval(draw, 150);
})();
