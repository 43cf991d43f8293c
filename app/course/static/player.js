// One lesson, a step at a time. Whatever follows an open question or task stays hidden.

const LEAST_TYPE_PIXELS = 17;
const TAKES_ARROWS = "input, select, textarea, [role=slider], [role=listbox], dialog";

// Selecting works everywhere. The clipboard needs localhost or https, which a classroom lacks.
function addCopyButton(sample) {
  const button = Object.assign(document.createElement("button"), { className: "copy" });
  button.textContent = navigator.clipboard ? "Copy" : "Select";
  button.onclick = async () => {
    const code = sample.querySelector("code");
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent);
  };
  sample.append(button);
}

class Player {
  constructor(model, root) {
    this.model = model;
    this.root = root;
    this.slug = model.slug;
    this.presenting = model.presenting;
    this.find = (selector) => root.querySelector(selector);
    this.store = new Store(!this.presenting, (text) => this.warn(text));
    this.ask = asker(model);
    this.steps = [...root.querySelectorAll(".step")];
    this.dots = [...root.querySelectorAll(".dots button")];
    this.exercises = this.steps.map((step) =>
      [...step.querySelectorAll(".block")].map(
        (block) => new (block.dataset.task ? TaskBlock : QuestionBlock)(block, this),
      ),
    );
    this.stage = this.find(".stage");
    this.stage.prepend(model.get_child("stage"));
    this.staged = null;

    this.dots.forEach((dot, index) => (dot.onclick = () => this.go(index)));
    this.find(".back").onclick = () => this.go(this.index - 1);
    this.find(".next").onclick = () => this.go(this.index + 1);
    this.find(".reveal").onclick = () => this.reveal();
    this.find(".restart").onclick = () => this.load(this.staged, {});
    this.find(".then").onclick = () => this.move();
    this.find(".refit").onclick = () => this.ask({ refit: true }, () => this.warn(NO_SERVER));
    this.find("dialog button").onclick = () => this.find("dialog").close();
    root.querySelectorAll(".sample").forEach(addCopyButton);
    root.addEventListener("click", (event) => this.define(event));
    model.on("msg:custom", (message) => message.moved && this.remember(message));
    this.go(this.linkedStep() ?? this.record.step, false);
  }

  get record() {
    return this.store.lesson(this.slug);
  }

  linkedStep() {
    const number = location.hash.match(/^#step-(\d+)$/)?.[1];
    return number ? number - 1 : null;
  }

  edit(change) {
    this.store.edit(this.slug, change);
    this.draw();
  }

  go(index, focus = true) {
    this.index = Math.max(0, Math.min(this.steps.length - 1, index || 0));
    history.replaceState(null, "", `#step-${this.index + 1}`);
    this.edit((record) => (record.step = this.index));
    if (this.index === this.steps.length - 1) this.linkLastPlot();
    if (!focus) return;
    this.steps[this.index].querySelector("h2").focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }

  openExercise() {
    const record = this.record;
    return this.exercises[this.index].find((exercise) => !exercise.done(record));
  }

  reveal() {
    const open = this.openExercise();
    if (open) open.reveal();
    else if (this.moveWaits) this.move();
  }

  // Makes the move of the controls that the step's text asks for.
  move() {
    this.moveWaits = false;
    this.ask({ then: true }, () => this.warn(NO_SERVER));
    this.draw();
  }

  draw() {
    const record = this.record;
    const step = this.steps[this.index];
    const open = this.openExercise();
    const last = this.index === this.steps.length - 1;
    this.steps.forEach((each, index) => {
      each.hidden = each !== step;
      const done = this.exercises[index].every((exercise) => exercise.done(record));
      const dot = this.dots[index];
      dot.classList.toggle("done", done && this.exercises[index].length > 0);
      dot.setAttribute("aria-current", each === step ? "step" : "false");
    });
    this.exercises[this.index].forEach((exercise) => exercise.draw(record));
    let veiled = false;
    for (const child of step.children) {
      child.classList.toggle("veiled", veiled);
      veiled ||= child === open?.element;
    }
    this.place(step.querySelector(".place"), record);
    this.find(".back").disabled = this.index === 0;
    this.find(".next").hidden = last;
    this.find(".next").textContent = open && !this.presenting ? "Skip →" : "Next →";
    this.find(".next").classList.toggle("primary", !open);
    this.find(".onward").hidden = !last;
    this.find(".reveal").hidden = !(this.presenting && (open || this.moveWaits));
    this.find(".ending").hidden = !last;
    this.drawEnding(record);
    this.fit();
  }

  drawEnding(record) {
    const left = this.exercises.flatMap((exercises, index) =>
      exercises.some((exercise) => !exercise.done(record)) ? [index + 1] : [],
    );
    const where = `${left.length > 1 ? "steps" : "step"} ${left.join(", ")}`;
    const summary = this.find(".summary");
    summary.textContent = left.length ? `Still open: ${where}.` : "✓ Lesson complete.";
    summary.classList.toggle("right", !left.length);
  }

  place(place, record) {
    this.root.classList.toggle("split", Boolean(place));
    const name = place && !place.classList.contains("veiled") ? place.dataset.plot : null;
    if (name === this.staged) return;
    this.staged = name;
    this.moveWaits = false;
    this.stage.classList.add("waiting");
    (name ? place : this.find(".wings")).append(this.stage);
    this.load(name, record.plots[name] ?? {});
  }

  async load(plot, settings) {
    const reply = await this.ask({ plot, settings }, () => this.warn(NO_SERVER));
    this.warn(reply.error ?? "");
    if (plot !== this.staged || !plot || reply.error) return;
    this.stage.classList.remove("waiting");
    Object.assign(this.find(".then"), { textContent: `Set ${reply.then}`, hidden: !reply.then });
    this.moveWaits = Boolean(reply.then);
    this.remember(reply);
    this.draw();
  }

  remember({ plot, settings, link }) {
    this.store.edit(this.slug, (record) => (record.plots[plot] = settings));
    if (plot === this.staged) this.find(".stage .explore").href = link;
  }

  async linkLastPlot() {
    const anchor = this.find(".ending .explore");
    if (!anchor) return;
    const { plot } = anchor.dataset;
    const reply = await this.ask({ link: plot, settings: this.record.plots[plot] ?? {} }, () => {});
    anchor.href = reply.link ?? anchor.href;
  }

  // The largest type, and the tallest plots, with which the step fits the projector's screen.
  fit() {
    if (!this.presenting) return;
    const body = this.find(".body");
    const spare = (element) =>
      body.getBoundingClientRect().bottom - element.getBoundingClientRect().bottom - body.scrollTop;
    const text = this.steps[this.index].querySelectorAll(":scope > :not(.place, .veiled)");
    const end = this.find(".ending").hidden ? [...text].at(-1) : this.find(".ending");
    let pixels = Math.max(LEAST_TYPE_PIXELS, Math.round(innerWidth / 46));
    do body.style.fontSize = `${pixels}px`;
    while (spare(end) < 0.75 * pixels && --pixels >= LEAST_TYPE_PIXELS);
    if (!this.staged || innerWidth < 1000) return;
    const height = parseFloat(getComputedStyle(this.stage).getPropertyValue("--plot-height"));
    const fitted = Math.max(200, Math.min(0.55 * innerHeight, height + spare(this.stage) - 20));
    // A sentence that gains a line as a slider moves must not make the plot jump.
    if (Math.abs(fitted - height) > 30) {
      this.stage.style.setProperty("--plot-height", `${Math.floor(fitted)}px`);
    }
  }

  define(event) {
    const term = event.target.closest?.("a.term")?.dataset.term;
    const entry = term && this.find(".terms").content.getElementById(term);
    if (!entry || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.find("dialog dl").replaceChildren(entry.cloneNode(true));
    if (!this.find("dialog").open) this.find("dialog").showModal();
    this.find("dialog button").focus();
  }

  announce(element) {
    this.find(".announcer").textContent = element.textContent;
    element.scrollIntoView({ block: "nearest" });
  }

  warn(text) {
    this.find(".trouble").textContent = text;
  }

  key(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const within = (selector) => event.composedPath().some((node) => node.matches?.(selector));
    const back = () => this.go(this.index - 1);
    const next = () => this.go(this.index + 1);
    const reveal = () => this.reveal();
    // A presenter's remote has only the page keys, so they work even from a slider.
    const remote = { PageUp: back, PageDown: this.find(".reveal").hidden ? next : reveal };
    const keys = { ArrowLeft: back, ArrowRight: next, ArrowDown: reveal, r: reveal };
    const action = remote[event.key] ?? (within(TAKES_ARROWS) ? null : keys[event.key]);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}

export function render({ model, el }) {
  el.innerHTML = model.html;
  const player = new Player(model, el.querySelector(".course"));
  document.title = `${el.querySelector("h1 span").textContent} · Gibbs Lab`;
  const listeners = new AbortController();
  const options = { signal: listeners.signal, capture: true };
  addEventListener("hashchange", () => player.go(player.linkedStep() ?? player.index), options);
  if (model.presenting) {
    addEventListener("keydown", (event) => player.key(event), options);
    // Fires when the page is first laid out, and whenever cards arrive.
    const sizes = new ResizeObserver(() => requestAnimationFrame(() => player.fit()));
    [player.stage, player.root].forEach((element) => sizes.observe(element));
    document.fonts.addEventListener("loadingdone", () => player.fit(), options);
  }
  model.on("remove", () => listeners.abort());
}
