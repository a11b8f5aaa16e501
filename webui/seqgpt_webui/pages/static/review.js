// The review card: a digit picks a label, Enter confirms, and U takes the last one back.
// Each action names the row and the state of it that the card shows, and the server checks those.
(() => {
  const openCard = () => (seqgpt.isAsking("review") ? null : document.querySelector("form.review"));

  function isOnScreen(card) {
    const { top, bottom, height } = (card.querySelector(".passage") ?? card).getBoundingClientRect();
    return height > 0 && bottom > 0 && top < innerHeight - 20;
  }

  const send = (action, shown, answer) => shown && seqgpt.ask("review", "review", { do: action, shown: JSON.parse(shown), answer });

  function confirmRow(card) {
    if (!card.reportValidity()) return; // a refusal by the server would redraw the row's other boxes
    const answer = new Map();
    for (const group of card.querySelectorAll("[data-question]")) {
      const [picked, others] = ["input:checked", "option:checked"].map((kind) => [...group.querySelectorAll(kind)].map((own) => own.value).filter(Boolean));
      answer.set(group.dataset.question, { labels: group.querySelector("[type=radio]") && others.length ? others : [...picked, ...others] });
    }
    for (const box of card.querySelectorAll("[data-field]")) {
      // An untouched value may itself hold a semicolon.
      const values = box.value === box.defaultValue ? JSON.parse(box.dataset.given) : box.value.split(/[;；]/);
      answer.set(box.dataset.of, { values: { ...answer.get(box.dataset.of)?.values, [box.dataset.field]: values } });
    }
    for (const box of card.querySelectorAll("[data-records]")) {
      const fields = JSON.parse(box.dataset.fields);
      const typed = () => box.value.split("\n").map((line) => Object.fromEntries(line.split(/[|｜\t]/).slice(0, fields.length).map((value, at) => [fields[at], value])));
      answer.set(box.dataset.records, { records: box.value === box.defaultValue ? JSON.parse(box.dataset.given) : typed() });
    }
    send("record", card.dataset.shown, Object.fromEntries(answer));
  }

  // With one choice and no fields, picking the label is the whole answer. An arrow key only moves.
  function pick(card, box) {
    box.checked = box.type === "radio" || !box.checked;
    if (box.type !== "radio") return;
    const other = box.closest("[data-question]").querySelector("select");
    if (other) other.value = "";
    if (card.querySelectorAll("[data-field], [data-question], [data-records]").length === 1) confirmRow(card);
  }

  async function learn(undo) {
    await seqgpt.ask("lesson", "ended", { undo });
    seqgpt.obey('<i data-refresh="review accuracy chart rows project"></i>');
  }

  document.addEventListener("submit", (event) => {
    if (!event.target.matches("form.review")) return;
    event.preventDefault();
    if (document.activeElement.matches("[data-do]")) return; // Enter in the box for a new label
    if (openCard() && isOnScreen(event.target)) confirmRow(event.target);
  });

  document.addEventListener("click", (event) => {
    const control = event.target.closest?.("form.review :is(button, .options label)");
    if (!control || event.target.matches("input") || control.matches("[data-do]")) return;
    event.preventDefault();
    const card = openCard();
    // The second half of a double click would land on the next row.
    if (!card || event.detail > 1) return;
    if (control.matches("label")) pick(card, control.control);
    else if (control.matches("[data-back]")) send("take_back", control.dataset.back);
    else if (control.matches("[data-learn]")) learn(control.dataset.learn === "undo");
    else confirmRow(card);
  });

  document.addEventListener("keydown", (event) => {
    const card = openCard();
    const isElsewhere = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
    if (!card || !isOnScreen(card) || isElsewhere || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const box = /^\d$/.test(event.key) && card.querySelector(`[data-key="${event.key}"]`);
    if (box) pick(card, box);
    else if (event.key.toLowerCase() === "u") send("take_back", card.querySelector("[data-back]")?.dataset.back);
    else if (event.key === "Enter" && !event.target.matches("button, a, summary")) confirmRow(card);
    else return;
    event.preventDefault();
  });
})();
