// The review card: a digit picks a label, Enter confirms, and U takes the last one back.
(() => {
  // A card that has been sent takes no more keys, or a quick analyst would label its row twice.
  let sentToken = null;
  const openCard = () => {
    const card = document.querySelector("form.review");
    return card?.offsetParent && card.dataset.token !== sentToken ? card : null;
  };

  async function send(card, row, options) {
    if (!row) return;
    sentToken = card.dataset.token;
    const headers = { "Content-Type": "application/json" };
    const problem = await fetch(card.dataset.address + row, { ...options, headers })
      .then(async (response) => (response.ok ? "" : (await response.json()).error.message))
      .catch(String);
    Object.assign(card.querySelector("[data-problem]"), { textContent: problem, hidden: !problem });
    if (problem) {
      sentToken = null;
      return;
    }
    if (card.contains(document.activeElement)) document.activeElement.blur();
    card.reset();
    document.querySelector("#review-refresh").click();
  }

  function confirmRow(card) {
    const form = new FormData(card);
    const [picked, others] = ["label", "other"].map((name) => form.getAll(name).filter(Boolean));
    const isSingle = card.querySelector("[type=radio]");
    const labels = isSingle && others.length ? others : [...picked, ...others];
    const values = [...card.querySelectorAll("[data-field]")].map((box) => [
      box.dataset.field,
      // An untouched value may itself hold a semicolon.
      box.value === box.defaultValue ? JSON.parse(box.dataset.given) : box.value.split(/[;；]/),
    ]);
    const body = JSON.stringify({ labels, values: Object.fromEntries(values) });
    send(card, card.dataset.row, { method: "PUT", body });
  }

  const goBack = (card) => send(card, card.dataset.lastRow, { method: "DELETE" });

  document.addEventListener("submit", (event) => {
    if (!event.target.matches("form.review")) return;
    event.preventDefault();
    if (openCard()) confirmRow(event.target);
  });

  document.addEventListener("click", (event) => {
    const card = openCard();
    if (!card?.contains(event.target)) return;
    if (event.target.closest("[data-back]")) goBack(card);
    // With one label and no fields, picking the label is the whole answer.
    if (event.target.matches("[type=radio]")) {
      if (card.elements.other) card.elements.other.value = "";
      if (!card.querySelector("[data-field]")) confirmRow(card);
    }
  });

  document.addEventListener("keydown", (event) => {
    const card = openCard();
    const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
    if (!card || isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (/^\d$/.test(event.key)) card.querySelector(`[data-key="${event.key}"]`)?.click();
    else if (event.key.toLowerCase() === "u") goBack(card);
    else if (event.key === "Enter" && !event.target.matches("button, a, summary")) confirmRow(card);
    else return;
    event.preventDefault();
  });
})();
