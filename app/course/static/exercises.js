// Questions and tasks. Each draws itself from the record, so a reload shows the same thing.

class QuestionBlock {
  constructor(element, player) {
    this.element = element;
    this.player = player;
    this.name = element.dataset.question;
    this.prediction = "prediction" in element.dataset;
    this.rows = [...element.querySelector(".options").children];
    this.right = this.rows.findIndex((row) => "right" in row.dataset);
    // The option whose explanation was opened last. It is no part of the record.
    this.reading = null;
    this.rows.forEach((row, index) => (row.firstChild.onclick = () => this.choose(index)));
  }

  done(record) {
    const kind = this.prediction ? "prediction" : "question";
    return isDone({ kind, name: this.name, right: this.right }, record);
  }

  choose(index) {
    this.reading = index;
    this.player.edit((record) => {
      // A presenter's click only marks the room's vote.
      if (this.done(record) || this.player.presenting) return;
      record.answers[this.name] = [...new Set([...(record.answers[this.name] ?? []), index])];
    });
    const why = this.rows[index].lastChild;
    if (!why.hidden) this.player.announce(why);
  }

  reveal() {
    this.reading = null;
    this.player.edit((record) => (record.answers[this.name] = [this.right]));
  }

  draw(record) {
    const chosen = record.answers[this.name] ?? [];
    const done = this.done(record);
    const { presenting } = this.player;
    const reading = this.reading ?? chosen.at(-1);
    this.element.classList.toggle("done", done);
    this.rows.forEach((row, index) => {
      const right = index === this.right;
      const open = presenting
        ? done && index === reading
        : index === reading || (done && right);
      row.classList.toggle("chosen", presenting ? index === reading : chosen.includes(index));
      row.classList.toggle("right", done && right);
      row.classList.toggle("wrong", !right && (open || chosen.includes(index)));
      row.firstChild.setAttribute("aria-expanded", open);
      row.lastChild.hidden = !open;
      row.querySelector(".verdict").textContent = this.verdict(right, chosen.includes(index), done);
    });
  }

  verdict(right, chosen, done) {
    if (right) return chosen && !this.player.presenting ? "✓ Right." : "✓ The answer.";
    return done ? "✗ No." : "✗ No, try again.";
  }
}

class TaskBlock {
  constructor(element, player) {
    this.element = element;
    this.player = player;
    this.name = element.dataset.task;
    this.hints = [...element.querySelector(".hints").children];
    this.result = element.querySelector(".result");
    this.button = (name) => element.querySelector(`button.${name}`);
    this.button("check").onclick = () => this.check();
    this.button("hint").onclick = () => this.hint();
    this.button("show").onclick = () => this.show();
  }

  state(record) {
    const fresh = { attempts: 0, hints: 0, shown: false, solved: false, settings: {} };
    return { ...fresh, ...record.tasks[this.name] };
  }

  edit(change) {
    this.player.edit((record) => change((record.tasks[this.name] = this.state(record))));
  }

  done(record) {
    return this.state(record).solved;
  }

  say(text, tone = "") {
    this.result.className = `result ${tone}`;
    this.result.replaceChildren(text);
  }

  hint() {
    this.edit((task) => (task.hints += 1));
    if (this.button("hint").hidden) this.button("check").focus();
  }

  async check() {
    if (this.checking) return;
    this.checking = true;
    this.say("Checking…");
    const reply = await this.player.ask({ check: this.name }, () => {
      this.checking = false;
      this.say(NO_SERVER, "wrong");
    });
    this.checking = false;
    if (reply.error) return this.say(reply.error, "wrong");
    this.edit((task) => {
      if (task.solved) return;
      const { solved, settings } = reply;
      Object.assign(task, { attempts: task.attempts + 1, solved, settings });
    });
    if (reply.solved) {
      this.say("✓ Solved.", "right");
    } else {
      this.say("✗ Not yet. ", "wrong");
      const miss = this.element.querySelectorAll("template")[reply.miss];
      this.result.append(miss?.content.cloneNode(true) ?? "Read the sentence under the plot.");
    }
    (this.done(this.player.record) && this.element.nextElementSibling || this.result)
      .scrollIntoView({ block: "nearest" });
  }

  async show() {
    const reply = await this.player.ask({ solve: this.name }, () => this.say(NO_SERVER, "wrong"));
    if (reply.error) return this.say(reply.error, "wrong");
    this.edit((task) => (task.shown ||= !task.solved));
    this.say(this.player.presenting ? "" : "The controls now show one solution. Press Check.");
  }

  reveal() {
    this.edit((task) => (task.solved = true));
    this.show();
  }

  draw(record) {
    const task = this.state(record);
    const exhausted = task.hints >= this.hints.length;
    this.element.classList.toggle("done", task.solved);
    this.hints.forEach((hint, index) => (hint.hidden = task.solved || index >= task.hints));
    this.button("hint").hidden = task.solved || exhausted;
    this.button("hint").textContent = task.hints ? "Another hint" : "Hint";
    this.button("show").hidden = task.solved || !exhausted || this.player.presenting;
    this.button("check").classList.toggle("primary", !task.solved);
    if (task.solved && !this.result.textContent) this.say("✓ Solved.", "right");
  }
}
