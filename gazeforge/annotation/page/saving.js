// Talking to the server. Edits are sent one at a time, in order, and kept until they are saved.

const RETRY_MS = 500;
const TIMEOUT_MS = 5000;
const NO_ANSWER =
  "The server does not answer, so no edits are taken. Start it again with the same command, and " +
  "this page goes on by itself. If it prints another link, open that.";

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

async function ask(path, options = {}) {
  try {
    const response = await fetch(path, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const isBinary = response.ok && path.endsWith("samples");
    const body = await (isBinary ? response.arrayBuffer() : response.json());
    if (response.status !== 403) return { status: response.status, body };
  } catch {
    // It has stopped, or something else has its port.
  }
  return { status: 0, body: { error: NO_ANSWER } };
}

export async function load(path) {
  const { status, body } = await ask(path);
  if (status !== 200) throw new Error(body.error);
  return body;
}

/**
 * `on` has the callbacks `saved(state, edit)`, `refused(text)`, `changed()`, `progressed(progress)`
 * and `resumed()`, which asks for the labels to be loaded afresh after a break.
 */
export class Outbox {
  waiting = [];
  conflict = false;
  #unsaved = null; // Why the waiting edits are not saved.
  #outage = null; // Why none could be.
  #sent = 0;
  #sending = Promise.resolve();

  constructor(on) {
    this.on = on;
  }

  /** Why no edit is taken, if that is so. */
  get trouble() {
    return this.#unsaved ?? this.#outage;
  }

  /** Start on an excerpt, dropping whatever could not be saved to the last. */
  open(excerpt) {
    Object.assign(this, { excerpt, waiting: [], conflict: false });
    this.#unsaved = null;
    this.#sent++;
    this.on.changed();
  }

  /** `make()` gives the request, if any, once those before it are saved and it sees their result. */
  send(make, position, description) {
    this.waiting.push({ make, position, description });
    this.#sent++;
    this.on.changed();
    if (this.waiting.length === 1) this.#sending = this.#flush();
  }

  /** Wait for the edits that are on their way, and tell whether all are saved. */
  async settled() {
    if (!this.#unsaved) await this.#sending;
    return this.waiting.length === 0;
  }

  /** Keep asking for the progress, so that a dead server is noticed before the next click. */
  async watch() {
    for (;;) {
      await pause();
      const sent = this.waiting.length && !this.trouble ? null : this.#sent;
      const { status, body } = await ask("progress");
      const wasOut = this.#outage;
      this.#outage = status === 200 ? null : body.error;
      if (status === 200 && sent === this.#sent) this.on.progressed(body);
      if (wasOut !== this.#outage) this.on.changed();
      if (wasOut && !this.#outage && !this.waiting.length) this.on.resumed();
    }
  }

  async #flush() {
    while (this.waiting.length) {
      const next = this.waiting[0];
      next.request ??= next.make();
      if (!next.request) {
        this.waiting.shift();
        this.on.changed();
        continue;
      }
      const { status, body } = await this.#post(next.request);
      // It may have been saved just before the server stopped. The saved labels will tell.
      if (status === 409 && this.#unsaved) return this.on.resumed();
      if (status !== 200 && status !== 400) {
        this.#unsaved = body.error;
        this.conflict = status === 409;
        if (!this.conflict) pause().then(() => (this.#sending = this.#flush()));
        return this.on.changed();
      }
      this.waiting.shift();
      this.#unsaved = this.#outage = null;
      if (status === 200) this.on.saved(body, next.request.edit);
      else this.on.refused(body.error);
      this.on.changed();
    }
  }

  #post(request) {
    const { place, id, revision } = this.excerpt;
    return ask(`excerpts/${place}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ revision, excerpt: id, ...request }),
    });
  }
}
