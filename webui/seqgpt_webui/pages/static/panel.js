// The browser's half of panel.py. What a control in a panel does is in its attributes:
//   data-do    sends that action, with a box's `value`. With data-to, another panel sends it.
//              A double click counts once, unless the button data-repeats.
//   data-go    changes those keys of the address, and a box also its own data-key. The panel that
//              it data-shows is then brought into view.
//   data-live  on anything: the panel looks again at every tick of the timer, or after so many seconds.
(() => {
  const TYPING_PAUSE_MS = 300;
  const HELD_AT_MOST_MS = 5000;
  const panels = {};
  const keyOf = (box) => box.id || `${box.name} ${box.type === "radio" || box.type === "checkbox" ? box.value : ""}`;
  const isTicked = (box) => box.type === "checkbox" || box.type === "radio";
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  // Nothing is redrawn between a press and its click, or while an input method composes a word.
  let released = Promise.resolve();
  let isHeld = false;
  function holdUntil(ends, mostMs) {
    const hold = new Promise((resolve) => {
      for (const end of ends) addEventListener(end, () => setTimeout(resolve), { capture: true, once: true });
      setTimeout(resolve, mostMs);
    });
    [released, isHeld] = [hold, true];
    hold.then(() => (isHeld &&= released !== hold));
  }
  addEventListener("pointerdown", ({ target }) => target.matches?.("select") || holdUntil(["pointerup", "pointercancel"], HELD_AT_MOST_MS), true);
  addEventListener("compositionstart", () => holdUntil(["compositionend"], 10 * HELD_AT_MOST_MS), true);

  function reveal(element) {
    const { top, height } = element.getBoundingClientRect();
    if (height && (top < 0 || top + Math.min(height, 240) > innerHeight)) element.scrollIntoView({ block: height < innerHeight ? "nearest" : "start" });
  }

  // Gradio changes attributes alone, which a box that has been used no longer follows.
  function showDefault(box) {
    if (isTicked(box)) box.checked = box.defaultChecked;
    else if (box.options) box.selectedIndex = Math.max(0, [...box.options].findIndex((option) => option.defaultSelected));
    else if (box.value !== box.defaultValue) box.value = box.defaultValue;
  }

  class Panel {
    queue = Promise.resolve();
    waiting = 0;
    // What has been typed or ticked, by the box's key, until a reply has taken it in.
    edits = new Map();

    constructor(element, props, trigger) {
      Object.assign(this, props.options, { element, props, trigger, html: props.value });
      element.addEventListener("click", (event) => this.onClick(event));
      element.addEventListener("input", ({ target }) => target.type === "file" || this.onInput(target));
      element.addEventListener("change", ({ target }) => target.matches(":is([data-do], [data-go]):not([data-on-enter])") && this.use(target));
      element.addEventListener("submit", (event) => event.preventDefault());
      element.addEventListener("keydown", (event) => this.onKey(event));
      addEventListener("hashchange", () => this.follow());
    }

    // `a.b` is a key inside another, and `a[]` is a list.
    form() {
      const form = {};
      for (const box of this.element.querySelectorAll(".content [name]")) {
        const path = box.name.replace("[]", "").split(".");
        const [key, holder] = [path.pop(), path.reduce((outer, step) => (outer[step] ??= {}), form)];
        if (!box.name.endsWith("[]")) holder[key] = box.type === "checkbox" ? box.checked : box.value;
        else if (box.checked || !isTicked(box)) (holder[key] ??= []).push(box.value);
      }
      return form;
    }

    // A panel with keys belongs to one project or file, and is emptied before it shows another.
    follow() {
      const address = seqgpt.address();
      const isOn = this.screens.includes(address.screen);
      const at = isOn ? this.keys.map((key) => address[key]) : null;
      if (same(at, this.at)) return;
      const subject = this.keys.length ? [isOn, address.project, address.job, address.upload] : "any";
      const isNew = !same(subject, this.subject);
      const isEmptied = isNew && this.keys.length > 0;
      Object.assign(this, { at, subject, isOn });
      this.looking?.abort();
      this.element.toggleAttribute("data-off", !isOn || isEmptied);
      this.queue = this.queue.then(async () => {
        if (this.keys.length) this.dropEdits(isEmptied);
        await this.paint(isEmptied ? "" : null, "");
        if (isNew) await this.recall([this.name, ...this.keptBy.map((key) => address[key])].join(":"));
        this.element.toggleAttribute("data-off", !this.isOn);
      });
      this.look();
    }

    dropEdits() {
      this.edits.clear();
    }

    recall() {}

    // What a Gradio component beside it holds. It goes with each change.
    give(values) {
      this.given = values;
    }

    look(options) {
      if (this.isOn) return this.ask({}, options);
    }

    // Changes go one after the other, each with the form that the last one left. Of looks, the
    // newest wins, and hangs the others up.
    ask(action, { other, isQuiet = false } = {}) {
      const stop = new AbortController();
      const sent = { address: seqgpt.address(), action: action.do ? { ...this.given, ...action } : action, other };
      this.looking?.abort();
      if (!action.do) this.looking = stop;
      this.waiting += 1;
      this.askedAt = Date.now();
      if (!isQuiet) this.element.toggleAttribute("data-busy", true);
      const { subject } = this;
      const replied = this.queue.then(() => this.exchange(sent, stop, subject));
      this.queue = replied.catch(reportError).then(() => {
        this.waiting -= 1;
        if (!this.waiting) this.element.removeAttribute("data-busy");
      });
      return replied;
    }

    async exchange(sent, stop, subject) {
      if (this.reads) await panels[this.reads].queue;
      if (stop.signal.aborted) return;
      this.stop = stop;
      Object.assign(sent, { other: sent.other ?? panels[this.reads]?.form(), form: this.formToSend() });
      const edits = new Map(this.edits);
      const reply = await this.request(sent, stop.signal);
      await released;
      if (stop.signal.aborted || !same(subject, this.subject)) return;

      for (const [key, edit] of reply.html === null ? [] : edits) {
        if (this.edits.get(key) === edit && this.takesIn(edit, sent.action)) this.edits.delete(key);
      }
      await (sent.action.do ? this.showChange(reply) : this.showLook(reply, sent));
      if (this.isWanted) reveal(this.element);
      this.isWanted = false;
      this.element.dispatchEvent(new CustomEvent("painted", { bubbles: true }));
      if (reply.is_partial) this.look();
      if (reply.go && reply.is_redirect) location.replace(reply.go);
      else if (reply.go) location.hash = reply.go;
      return reply;
    }

    formToSend() {
      return this.form();
    }

    takesIn(edit, action) {
      return action.do && (edit.isNamed || edit.isUsed);
    }

    async request(sent, signal) {
      let [message, isLost] = [this.noReply, true];
      try {
        const response = await seqgpt.post(`panels/${this.name}`, { ...sent, address: { ...sent.address, root: seqgpt.root, width: String(innerWidth) } }, signal);
        const body = await response.json();
        if (response.ok) return body;
        [message, isLost] = [body.error.message, false];
      } catch {}
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: message });
      return { html: null, notice: notice.outerHTML, text: null, isLost };
    }

    async showChange(reply) {
      this.hasRefusedLook = false;
      await this.paint(reply.html, reply.notice ?? this.props.notice);
      if (reply.notice) reveal(this.element.querySelector(".said"));
      this.text = reply.text;
      if (reply.text !== null) this.trigger("fill");
      this.trigger("answered");
    }

    // A look leaves the last change's notice. One that was lost on its way is tried again.
    async showLook(reply) {
      const notice = reply.notice || (this.hasRefusedLook ? "" : this.props.notice);
      this.hasRefusedLook = reply.html === null && Boolean(reply.notice);
      this.isLost = reply.isLost;
      await this.paint(reply.html ?? (reply.isLost ? null : this.afterRefusal()), notice);
    }

    afterRefusal() {
      return "";
    }

    // The focus, open sections and edits outlive a redrawing. With no html, the content stays.
    async paint(html, notice) {
      const { element } = this;
      const focused = element.contains(document.activeElement) ? document.activeElement : null;
      const [key, start, end] = [focused && (focused.id || focused.name) && keyOf(focused), focused?.selectionStart, focused?.selectionEnd];
      const opened = [...element.querySelectorAll("details[id][open]")].map((details) => details.id);
      this.html = html ?? this.html;
      Object.assign(this.props, { notice, value: this.html });
      await new Promise(queueMicrotask);
      for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
      if (html === null) return;
      const boxes = [...element.querySelectorAll("input:not([type=file]), textarea, select")];
      for (const box of boxes) if (!this.edits.has(keyOf(box))) showDefault(box);
      for (const box of boxes) {
        const edit = this.edits.get(keyOf(box));
        if (edit && isTicked(box)) box.checked = edit.checked;
        else if (edit && box.value !== edit.value) box.value = edit.value;
      }
      const again = key && (document.getElementById(key) ?? boxes.find((box) => keyOf(box) === key));
      if (again) again.focus({ preventScroll: true });
      if (again && typeof start === "number" && again.selectionStart !== start) again.setSelectionRange(start, end);
      element.querySelector("[data-focus]")?.focus();
    }

    onInput(box) {
      for (const rival of box.type === "radio" ? this.element.querySelectorAll(`[name="${box.name}"]`) : []) this.edits.delete(keyOf(rival));
      this.edits.set(keyOf(box), { value: box.value, checked: box.checked, isNamed: Boolean(box.name) });
    }

    onClick({ target, detail }) {
      if (target.closest("[data-stop]")) this.stop?.abort();
      const control = target.closest(":is(button, path):is([data-do], [data-go])");
      // The second half of a double click would land on whatever has taken the button's place.
      if (control && (detail < 2 || control.matches("[data-repeats]"))) this.use(control);
    }

    onKey(event) {
      const { key, target } = event;
      // In a closed list, each of these keys would choose, and so act.
      if (target.matches("select[data-do]") && /^(Arrow.*|Page.*|Home|End|\S)$/.test(key) && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        target.showPicker();
      }
      if (key !== "Enter" || event.isComposing) return;
      if (target.matches("path[data-go], [data-on-enter]")) this.use(target);
      if (!event.shiftKey) return;
      event.preventDefault();
      this.trigger("run");
    }

    async use(control) {
      const { do: action, go, key, to, confirm: question, shows } = control.dataset;
      if (question && !confirm(question)) return;
      if (go) {
        const before = location.hash;
        seqgpt.go({ ...JSON.parse(go), ...(key && { [key]: control.value }) });
        if (shows && location.hash === before) reveal(panels[shows].element);
        else if (shows) panels[shows].isWanted = true;
        return;
      }
      const sent = JSON.parse(action);
      if (control.type === "file") {
        const [file] = control.files;
        Object.assign(sent, { name: file.name, value: await file.slice(0, Number(control.dataset.mostBytes)).text() });
        control.value = "";
      } else if (control.matches("input, select, textarea")) {
        sent.value = control.type === "checkbox" ? control.checked : control.value;
        Object.assign(this.edits.get(keyOf(control)) ?? {}, { isUsed: true });
      }
      if (to) panels[to].ask(sent, { other: this.form() });
      else this.ask(sent);
    }
  }

  // Its form is sent while it is typed, and is kept from each edit or change until it is opened again.
  class FormPanel extends Panel {
    dropEdits(isEmptied) {
      if (isEmptied) this.edits.clear();
    }

    recall(name) {
      this.keptAs = name;
      this.kept = seqgpt.load(name);
    }

    formToSend() {
      return this.kept && !this.edits.size ? this.kept : this.form();
    }

    takesIn(edit, action) {
      return edit.isNamed || super.takesIn(edit, action);
    }

    ask(action, options) {
      this.typing = clearTimeout(this.typing);
      return super.ask(action, options);
    }

    onInput(box) {
      super.onInput(box);
      if (!box.name) return;
      seqgpt.save(this.keptAs, this.form());
      clearTimeout(this.typing);
      this.typing = setTimeout(() => {
        this.typing = null;
        if (this.isOn) this.ask({ is_typing: true }, { isQuiet: true });
      }, TYPING_PAUSE_MS);
    }

    async showChange(reply) {
      await super.showChange(reply);
      if (reply.html === null) return;
      this.kept = null;
      seqgpt.save(this.keptAs, this.form());
    }

    // A kept form that is refused must not lock its owner out.
    async showLook(reply, sent) {
      await super.showLook(reply);
      if (reply.isLost) return;
      if (reply.html === null && sent.form === this.kept && !reply.go) this.look();
      this.kept = null;
      this.trigger("answered");
    }

    afterRefusal() {
      return null;
    }
  }

  // It is asked by a click alone. Its answer is kept, and turns grey while the input is another.
  class AnswerPanel extends Panel {
    look() {}

    // No address changes its answer, so a request goes on while another tab is open.
    follow() {
      if (this.keptAs) return;
      this.keptAs = `${this.name}:${seqgptPage.language}`;
      this.queue = this.queue.then(() => this.recall());
    }

    async recall() {
      const { html = null, asked } = seqgpt.load(this.keptAs) ?? {};
      this.asked = asked;
      await this.paint(html, "");
    }

    async showLook({ html, notice }, sent) {
      await this.paint(html ?? "", notice);
      this.asked = html && [sent.action, sent.other];
      seqgpt.save(this.keptAs, { html, asked: this.asked });
      this.compare(this.input ?? sent.action);
      this.isWanted = true;
    }

    compare(input) {
      this.input = input;
      const now = [input, panels[this.reads]?.form()];
      this.element.toggleAttribute("data-stale", Boolean(this.asked) && !same(now, this.asked));
    }
  }

  // The panels that wait for something look again, and those that are long at work say how far.
  async function tick() {
    const shown = Object.values(panels).filter((panel) => panel.isOn);
    for (const panel of shown) {
      const everyS = panel.element.querySelector("[data-live]")?.dataset.live ?? (panel.isLost ? 0 : undefined);
      if (everyS !== undefined && !panel.waiting && Date.now() - panel.askedAt >= 1000 * everyS) panel.look({ isQuiet: true });
    }
    const isBusy = document.querySelector("[data-busy]");
    const said = isBusy && (await seqgpt.post("progress", {}, AbortSignal.timeout(900)).then((reply) => reply.json()).catch(() => ""));
    for (const line of document.querySelectorAll("[data-progress]")) line.dataset.progress = typeof said === "string" ? said : "";
  }

  function mount(element, props, trigger, watch) {
    const Kind = { form: FormPanel, answer: AnswerPanel }[props.options.keeps] ?? Panel;
    const panel = (panels[props.options.name] = new Kind(element, props, trigger));
    // Gradio may put back the value that the page came with, as it opens a tab for the first time.
    watch("value", () => props.value !== panel.html && panel.paint(panel.html, props.notice));
    panel.follow();
  }

  // The parts of Diagnostics are no panels, since a timer of Gradio's sends them. Their template
  // asks this what to draw, and what is passed over is made up for at the next tick.
  const drawn = {};
  function unlessHeld(name, html) {
    if (!isHeld) drawn[name] = html;
    return drawn[name] ?? "";
  }

  function mountJobButtons(element, trigger) {
    element.addEventListener("click", ({ target, detail }) => {
      if (detail < 2 && target.matches("[data-job]")) trigger("job_button", { ...target.dataset });
    });
  }

  Object.assign(seqgpt, { panels, mount, tick, unlessHeld, mountJobButtons });
})();
