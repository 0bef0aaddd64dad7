// Keeps Enter from passing over what nobody has looked at.

const GLANCE_MS = 800;

export class Attention {
  #seen = new Map(); // For each excerpt's id, which samples have been on the screen.
  #enteredAt = null;

  see(excerpt, first, stop) {
    if (!this.#seen.has(excerpt.id)) this.#seen.set(excerpt.id, new Uint8Array(excerpt.length));
    this.#seen.get(excerpt.id).fill(1, first, stop);
  }

  /** The first sample that has not been on the screen, if there is one. */
  firstUnseen(excerpt) {
    const sample = this.#seen.get(excerpt.id).indexOf(0);
    return sample < 0 ? undefined : sample;
  }

  /** Note an Enter, and tell whether it follows the last too closely to be meant. */
  isHasty() {
    const isHasty = this.#enteredAt !== null && performance.now() - this.#enteredAt < GLANCE_MS;
    this.#enteredAt = performance.now();
    return isHasty;
  }

  /** What the last Enter led to has only now been drawn. */
  restart() {
    if (this.#enteredAt !== null) this.#enteredAt = performance.now();
  }

  /** Any other input shows that someone is looking. */
  acted() {
    this.#enteredAt = null;
  }
}
