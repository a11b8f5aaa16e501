// The keys of Check, and correcting a value by selecting it in the text.
(() => {
  const openCard = () => (seqgpt.panels.check?.isOn ? document.querySelector("#check .review") : null);
  const questionsOf = (card) => [...card.querySelectorAll("fieldset")];
  // While the next row is on its way, a key would answer a row that nobody has seen.
  let moving = 0;
  let shownRow, lastBox, selected;

  // Nobody confirms what they have not had in view: Confirm first turns to the answers below.
  let seenDownTo = 0;
  function hasUnseenAnswers(card) {
    const list = card.querySelector(".answers");
    const last = [...list.querySelectorAll("legend, label:has(:checked), [data-box]")].pop();
    seenDownTo = Math.max(seenDownTo, list.scrollTop + list.clientHeight);
    return last.getBoundingClientRect().top - list.getBoundingClientRect().top + list.scrollTop + 16 > seenDownTo;
  }
  document.addEventListener("scroll", ({ target }) => target.matches?.(".review .answers") && hasUnseenAnswers(openCard()), true);

  // Those of the labels that are ticked.
  const sentimentsIn = (part) => [...part.querySelectorAll("label:has(:checked) + .felt")];

  function confirmRow(card) {
    const lacking = sentimentsIn(card).find((felt) => !felt.querySelector(":checked"));
    if (lacking) lacking.focus();
    else if (hasUnseenAnswers(card)) card.querySelector(".answers").scrollTo(0, seenDownTo - 60);
    else move("record");
  }

  async function move(action) {
    moving += 1;
    await seqgpt.panels.check.ask({ do: action }).finally(() => (moving -= 1));
  }

  // The label for texts that none fits cannot stand beside one that does.
  document.addEventListener("change", ({ target }) => {
    if (!target.matches?.(".review .options :checked[type=checkbox]")) return;
    const rivals = target.closest("fieldset").querySelectorAll(target.matches("[data-none]") ? ":checked[type=checkbox]:not([data-none])" : ":checked[data-none]");
    rivals.forEach((rival) => rival.click());
  });

  // With one choice and nothing else, picking its label is the whole answer.
  function pick(card, box) {
    box.click();
    const [questions, question] = [questionsOf(card), box.closest("fieldset")];
    const next = questions[questions.indexOf(question) + 1];
    const felt = box.checked && box.closest(".option")?.querySelector(".felt");
    if (felt) felt.focus();
    else if (box.type === "radio" && questions.length === 1) move("record");
    else if (box.type === "radio" && next) next.focus();
    else question.focus({ preventScroll: true });
  }

  // It goes to the label that has the cursor, or else the first, and the cursor goes on to the next.
  function feel(question, letter) {
    const every = sentimentsIn(question);
    const felt = document.activeElement.closest(".felt") ?? every[0];
    felt.querySelector(`[data-letter=${letter}]`).click();
    const questions = questionsOf(openCard());
    (every[every.indexOf(felt) + 1] ?? questions[questions.indexOf(question) + 1] ?? question).focus();
  }

  function useSelection(button) {
    seqgpt.panels.check.ask({ ...JSON.parse(button.dataset.use), do: "select", value: selected, box: lastBox });
    getSelection().removeAllRanges();
  }

  // A drag often ends a letter short. Chinese has no spaces to go by, and is taken as it is.
  function inWholeWords(range, passage) {
    const before = new Range();
    before.setStart(passage, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const text = passage.textContent;
    let start = before.toString().length;
    let end = start + range.toString().length;
    const isInWord = (at) => at > 0 && /^(\d\d|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{2})$/u.test(text.slice(at - 1, at + 1));
    if (start === end) return "";
    while (isInWord(start)) start -= 1;
    while (isInWord(end)) end += 1;
    return text.slice(start, end).trim();
  }

  document.addEventListener("selectionchange", () => {
    const [card, selection] = [openCard(), getSelection()];
    const [bar, passage] = [card?.querySelector(".use-as"), card?.querySelector(".passage")];
    if (!bar) return;
    const isInText = passage.contains(selection.anchorNode) && passage.contains(selection.focusNode);
    selected = isInText ? inWholeWords(selection.getRangeAt(0), passage) : "";
    document.body.classList.toggle("is-selecting", Boolean(selected));
    if (!selected) return;
    const { left, bottom } = selection.getRangeAt(0).getBoundingClientRect();
    document.body.style.setProperty("--selection-x", `${Math.max(8, Math.min(left, innerWidth - bar.offsetWidth - 8))}px`);
    document.body.style.setProperty("--selection-y", `${Math.min(bottom + 24, innerHeight - bar.offsetHeight - 8)}px`);
  });
  // A press on the bar would otherwise end the selection.
  document.addEventListener("pointerdown", (event) => event.target.closest?.(".use-as") && event.preventDefault());

  function showMark(card, selector, within = ".passage, .scans") {
    for (const part of card.querySelectorAll(within)) {
      const mark = part.querySelector(selector)?.getBoundingClientRect();
      if (mark) part.scrollBy(0, mark.top - part.getBoundingClientRect().top - part.clientHeight / 2);
    }
  }

  document.addEventListener("focusin", ({ target }) => {
    if (!target.matches?.(".review [data-box]")) return;
    lastBox = JSON.parse(target.dataset.box);
    showMark(openCard(), `[data-slot="${lastBox.slice(0, 2).join("-")}"]`);
  });

  document.addEventListener("painted", ({ target }) => {
    if (!target.closest("#check")) return;
    const card = openCard();
    const [before, row] = [shownRow, card?.dataset.row];
    shownRow = row;
    if (!card || row === before) return;
    [lastBox, seenDownTo] = [undefined, 0];
    getSelection().removeAllRanges();
    card.querySelectorAll(".passage, .scans, .answers").forEach((part) => part.scrollTo(0, 0));
    showMark(card, "[data-slot]", ".scans");
    (questionsOf(card)[0] ?? card).focus({ preventScroll: true });
    if (card.getBoundingClientRect().top < 0 || card.getBoundingClientRect().bottom > innerHeight) document.querySelector("#frame .frame")?.scrollIntoView();
  });
  addEventListener("hashchange", () => (shownRow = undefined));

  document.addEventListener("click", (event) => {
    const control = event.target.closest?.(".review :is([data-move], [data-use], .options label:has([data-digit]))");
    if (!control || event.target.matches("input")) return;
    event.preventDefault();
    // The second half of a double click would land on the next row.
    if (event.detail > 1 || (moving && control.dataset.move !== "undo")) return;
    if (control.dataset.move === "record") confirmRow(openCard());
    else if (control.dataset.move) move(control.dataset.move);
    else if (control.dataset.use) useSelection(control);
    else pick(openCard(), control.control);
  });

  document.addEventListener("keydown", (event) => {
    const [card, { target }, key] = [openCard(), event, event.key.toLowerCase()];
    if (!card || event.repeat || event.isComposing || event.altKey) return;
    const isWriting = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
    const isCommand = event.ctrlKey || event.metaKey;
    const { top, bottom } = card.getBoundingClientRect();
    if (bottom < 80 || top > innerHeight - 80) return;
    const question = target.closest("fieldset") ?? questionsOf(card)[0];
    const offered = (selected ? card.querySelector(".use-as") : question)?.querySelector(`[data-digit="${key.replace(/\D/g, "")}"]`);

    if (isWriting && key === "escape" && card.contains(target)) question.focus();
    else if (isWriting && !(key === "enter" && target.matches(".review [data-box]"))) return;
    else if (isCommand ? key === "z" : key === "u") move("undo");
    else if (isCommand || moving) return;
    else if (key === "enter" && !target.matches("button, a, summary")) card.dataset.row && confirmRow(card);
    else if (key === "s" && card.querySelector("[data-move=skip]")) move("skip");
    else if (/^[pno]$/.test(key) && question && sentimentsIn(question).length) feel(question, key);
    else if (offered && key.length === 1) selected ? useSelection(offered) : pick(card, offered);
    else return;
    event.preventDefault();
  });
})();
