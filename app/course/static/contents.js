// The list of lessons with the student's progress, and the files that carry it elsewhere.

function download(progress, name) {
  const text = JSON.stringify({ ...progress, saved: new Date().toISOString() }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export function render({ model, el }) {
  el.innerHTML = model.html;
  const find = (selector) => el.querySelector(selector);
  const say = (text, tone = "") => {
    Object.assign(find(".result"), { textContent: text, className: `result ${tone}` });
  };
  const store = new Store(true, (text) => say(text, "wrong"));
  const ask = asker(model);
  const name = find(".name");
  const started = () => Object.keys(store.read().lessons).length > 0;

  function draw() {
    const rows = [...el.querySelectorAll("[data-lesson]")];
    const unfinished = rows.filter((row) => {
      const slug = row.dataset.lesson;
      const { items, steps } = model.outlines[slug];
      const record = store.lesson(slug);
      const done = items.filter((item) => isDone(item, record)).length;
      const complete = items.length ? done === items.length : record.step === steps - 1;
      const begun = done > 0 ? `${done} of ${items.length} done` : `${row.dataset.minutes} min`;
      row.classList.toggle("done", complete);
      row.querySelector(".state").textContent = complete ? "✓ Complete" : begun;
      return !complete;
    });
    const resume = find(".resume");
    resume.hidden = !unfinished.length;
    if (unfinished.length) {
      const first = unfinished[0].querySelector("a");
      resume.href = first.href;
      resume.textContent = `${started() ? "Continue" : "Start"}: ${first.textContent} →`;
    }
    find(".tally").textContent = `${rows.length - unfinished.length} of ${rows.length} complete`;
    name.value = store.read().name ?? "";
  }

  name.oninput = () => store.write({ ...store.read(), name: name.value });
  find(".hand-in").onsubmit = (event) => {
    event.preventDefault();
    const words = name.value.toLowerCase().match(/[\p{L}\p{N}]+/gu);
    if (!words) {
      name.focus();
      return say("Type your name first, so that your teacher knows whose work it is.", "wrong");
    }
    const file = `hand-in-${words.join("-")}.json`;
    download({ ...store.read(), name: name.value.trim() }, file);
    say(`Downloaded ${file}. Send that file to your teacher.`, "right");
  };
  find(".save").onclick = () => {
    download(store.read(), "gibbs-lab-progress.json");
    say("Downloaded gibbs-lab-progress.json.", "right");
  };
  find(".load").onclick = () => find(".file").click();
  find(".file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    // One byte past the limit is enough for the server to refuse it.
    const text = await file.slice(0, model.most_bytes + 4).text();
    target.value = "";
    const reply = await ask({ load: text }, () => say(NO_SERVER, "wrong"));
    if (reply.error) return say(`${file.name} was not loaded. ${reply.error}`, "wrong");
    if (started() && !confirm(`Replace the progress in this browser with ${file.name}?`)) return;
    say(`Loaded ${file.name}.`, "right");
    store.write(JSON.parse(reply.progress));
    draw();
  };
  find(".reset").onclick = () => {
    if (!confirm("Erase your answers to every lesson from this browser?")) return;
    say("Your progress is erased.");
    store.write(emptyProgress());
    draw();
  };

  draw();
  const listeners = new AbortController();
  addEventListener("storage", draw, { signal: listeners.signal });
  addEventListener("pageshow", draw, { signal: listeners.signal });
  model.on("remove", () => listeners.abort());
}
