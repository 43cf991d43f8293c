// A student's record, kept in this browser alone. progress.py describes the format.

const STORAGE_KEY = "gibbs-lab-progress";
const FORMAT = { format: "gibbs-lab progress", version: 1 };
const NOT_KEPT = "This browser is not keeping your progress. It is lost when you leave the page.";
const NO_SERVER = "The server is not answering. Your progress is safe: reload when it is back.";

const emptyProgress = () => ({ ...FORMAT, name: "", lessons: {} });

class Store {
  // Without `lasting`, as for a presenter, nothing is read or written.
  constructor(lasting, onFailure) {
    this.lasting = lasting;
    this.onFailure = onFailure;
    this.progress = emptyProgress();
  }

  // Read afresh each time, because another tab may have written since.
  read() {
    if (!this.lasting) return this.progress;
    try {
      const kept = JSON.parse(localStorage.getItem(STORAGE_KEY));
      this.progress = kept?.version === FORMAT.version && kept.lessons ? kept : emptyProgress();
    } catch {
      this.progress = emptyProgress();
    }
    return this.progress;
  }

  write(progress) {
    this.progress = progress;
    if (!this.lasting) return;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(progress));
    } catch {
      this.lasting = false;
      this.onFailure(NOT_KEPT);
    }
  }

  lesson(slug) {
    return { step: 0, answers: {}, tasks: {}, plots: {}, ...this.read().lessons[slug] };
  }

  edit(slug, change) {
    const record = this.lesson(slug);
    change(record);
    this.progress.lessons[slug] = record;
    this.write(this.progress);
  }
}

// `item` is one entry of a lesson's outline.
function isDone(item, record) {
  if (item.kind === "task") return Boolean(record.tasks[item.name]?.solved);
  const chosen = record.answers[item.name] ?? [];
  return item.kind === "prediction" ? chosen.length > 0 : chosen.includes(item.right);
}

// Sends a message and waits for the server's reply to it. `onSlow` is called if none comes soon.
function asker(model) {
  const waiting = new Map();
  let count = 0;
  model.on("msg:custom", (reply) => waiting.get(reply.id)?.(reply));
  return (message, onSlow) =>
    new Promise((resolve) => {
      const id = ++count;
      const timer = setTimeout(onSlow, 5000);
      waiting.set(id, (reply) => {
        clearTimeout(timer);
        if (reply.working) return;
        waiting.delete(id);
        resolve(reply);
      });
      model.send_msg({ ...message, id });
    });
}
