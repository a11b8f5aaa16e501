// The browser's half of panel.py. What a control in a panel does is in its attributes:
//   data-do    sends that action, with a box's `value`. With data-to, another panel sends it.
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
  function holdUntil(ends, mostMs) {
    released = new Promise((resolve) => {
      for (const end of ends) addEventListener(end, () => setTimeout(resolve), { capture: true, once: true });
      setTimeout(resolve, mostMs);
    });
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
    constructor(element, props, trigger) {
      Object.assign(this, props.options, { element, props, trigger, queue: Promise.resolve(), waiting: 0, edits: new Map() });
      element.addEventListener("click", (event) => this.onClick(event));
      element.addEventListener("input", ({ target }) => this.onInput(target));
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

    // What is shown, or kept, for one project or file never appears under another.
    follow() {
      const address = seqgpt.address();
      const isOn = this.screens.includes(address.screen);
      const at = isOn ? this.keys.map((key) => address[key]) : null;
      const subject = this.keys.length ? isOn && ["project", "job", "upload"].map((key) => address[key]) : "any";
      if (same(at, this.at)) return;
      const isNew = !same(subject, this.subject);
      Object.assign(this, { at, subject, isOn });
      this.looking?.abort();
      this.element.toggleAttribute("data-off", !isOn || (isNew && this.keys.length > 0));
      this.queue = this.queue.then(() => this.open(address, isNew));
      if (this.keeps !== "answer") this.look();
    }

    async open(address, isNew) {
      if (this.keeps !== "form" || (isNew && this.keys.length)) this.edits.clear();
      if (isNew) {
        this.keptAs = [this.name, this.keeps === "answer" && seqgptPage.language, ...(this.keys.length ? [address.project, this.keys.includes("order") && address.job] : [])].join(":");
        this.kept = this.keeps && seqgpt.load(this.keptAs);
      }
      if (isNew && this.keeps === "answer") this.asked = this.kept?.asked;
      const html = this.keeps === "answer" ? isNew && this.kept?.html || null : isNew && this.keys.length ? "" : null;
      await this.paint(html, "");
      this.element.toggleAttribute("data-off", !this.isOn);
    }

    // What a Gradio component beside it holds. It goes with each action.
    give(values) {
      this.given = values;
    }

    look(options) {
      if (this.isOn) return this.ask({}, options);
    }

    // Changes go one after the other, each with the form that the last one left. Of looks, the
    // newest wins, and hangs the others up.
    ask(action, { other, isQuiet = false } = {}) {
      const [stop, address, { subject }] = [new AbortController(), seqgpt.address(), this];
      this.typing = clearTimeout(this.typing);
      this.looking?.abort();
      if (!action.do) this.looking = stop;
      this.waiting += 1;
      this.askedAt = Date.now();
      if (!isQuiet) this.element.toggleAttribute("data-busy", true);
      const replied = this.queue.then(() => this.exchange({ address, action: action.do ? { ...this.given, ...action } : action, other }, stop, () => same(subject, this.subject)));
      this.queue = replied.catch(reportError).then(() => (this.waiting -= 1) || this.element.removeAttribute("data-busy"));
      return replied;
    }

    async exchange(sent, stop, isStillShown) {
      const isChange = Boolean(sent.action.do);
      if (this.reads) await panels[this.reads].queue;
      if (stop.signal.aborted) return;
      this.stop = stop;
      sent.other ??= panels[this.reads]?.form();
      sent.form = this.keeps === "form" && this.kept && !this.edits.size ? this.kept : this.form();
      const edits = new Map(this.edits);
      const reply = await this.request(sent, stop.signal);
      await released;
      if (stop.signal.aborted || !isStillShown()) return;

      // What the reply has taken in is no longer an edit. What has been typed since stays.
      for (const [key, edit] of edits) {
        const isTakenIn = isChange ? edit.isNamed || edit.isUsed : this.keeps === "form";
        if (isTakenIn && reply.html !== null && this.edits.get(key) === edit) this.edits.delete(key);
      }
      const hasFailed = reply.html === null && !isChange;
      const notice = isChange || reply.notice || this.hasFailed || this.keeps === "answer" ? reply.notice : this.props.notice;
      const isNews = notice && (isChange || notice !== this.props.notice);
      this.hasFailed = !isChange && Boolean(reply.notice);
      await this.paint(hasFailed && this.keeps !== "form" ? "" : reply.html, notice);
      this.keep(sent, reply);
      if (isNews && (isChange || this.keeps === "answer")) reveal(this.element.querySelector(".said"));
      else if (this.keeps === "answer" || this.isWanted) reveal(this.element);
      this.isWanted = false;
      this.element.dispatchEvent(new CustomEvent("painted", { bubbles: true, detail: sent.action }));
      this.text = reply.text;
      if (reply.text !== null) this.trigger("fill");
      if (reply.is_partial) this.look();
      if (reply.go) location.hash = reply.go;
      if (isChange || this.keeps === "form") this.trigger("answered");
      return reply;
    }

    async request(sent, signal) {
      let message = this.noReply;
      try {
        const response = await seqgpt.post(`panels/${this.name}`, { ...sent, address: { ...sent.address, root: seqgpt.root } }, signal);
        const body = await response.json();
        if (response.ok) return body;
        message = body.error.message;
      } catch {}
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: message });
      return { html: null, notice: notice.outerHTML, text: null };
    }

    keep(sent, reply) {
      if (this.keeps === "answer") {
        this.asked = reply.html && [sent.action, sent.other];
        seqgpt.save(this.keptAs, { html: reply.html, asked: this.asked });
        this.compare(this.input ?? sent.action);
      } else if (this.keeps && reply.html !== null) {
        this.kept = null;
        seqgpt.save(this.keptAs, this.form());
      }
    }

    // An answer turns grey while its input is not what was asked.
    compare(action) {
      this.input = action;
      const now = [action, panels[this.reads]?.form()];
      this.element.toggleAttribute("data-stale", Boolean(this.asked) && !same(now, this.asked));
    }

    // The focus, open sections and edits outlive a redrawing.
    async paint(html, notice) {
      const { element } = this;
      const focused = element.contains(document.activeElement) ? document.activeElement : null;
      const [key, start, end] = [focused && (focused.id || focused.name) && keyOf(focused), focused?.selectionStart, focused?.selectionEnd];
      const opened = [...element.querySelectorAll("details[id][open]")].map((details) => details.id);
      Object.assign(this.props, { notice, value: html ?? this.props.value });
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
      if (box.type === "file") return;
      for (const rival of box.type === "radio" ? this.element.querySelectorAll(`[name="${box.name}"]`) : []) this.edits.delete(keyOf(rival));
      this.edits.set(keyOf(box), { value: box.value, checked: box.checked, isNamed: Boolean(box.name) });
      if (this.keeps !== "form") return;
      if (!this.kept) seqgpt.save(this.keptAs, this.form());
      clearTimeout(this.typing);
      this.typing = setTimeout(() => ((this.typing = null), this.look({ isQuiet: true })), TYPING_PAUSE_MS);
    }

    onClick({ target, detail }) {
      if (target.closest("[data-stop]")) this.stop?.abort();
      const control = target.closest(":is(button, g):is([data-do], [data-go])");
      // The second half of a double click would land on whatever has taken the button's place.
      if (control && detail < 2) this.use(control);
    }

    onKey(event) {
      if (event.key !== "Enter" || event.isComposing) return;
      if (event.target.matches("g[data-go], [data-on-enter]")) this.use(event.target);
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

  // The panels that wait for something look again, and those that are long at work say how far.
  async function tick() {
    const shown = Object.values(panels).filter((panel) => panel.isOn);
    for (const panel of shown) {
      const everyS = panel.element.querySelector("[data-live]")?.dataset.live;
      if (everyS !== undefined && !panel.waiting && Date.now() - panel.askedAt >= 1000 * everyS) panel.look({ isQuiet: true });
    }
    const isBusy = document.querySelector("[data-busy]");
    const said = isBusy && (await seqgpt.post("progress", {}, AbortSignal.timeout(900)).then((reply) => reply.json()).catch(() => ""));
    for (const line of document.querySelectorAll("[data-progress]")) line.dataset.progress = typeof said === "string" ? said : "";
  }

  function mount(element, props, trigger) {
    panels[props.options.name] = new Panel(element, props, trigger);
    panels[props.options.name].follow();
  }

  Object.assign(seqgpt, { panels, mount, tick });
})();
