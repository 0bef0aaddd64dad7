// An excerpt's samples and labels. A position is a boundary between two samples; 0 is before the first.

export const OPEN = -1;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The first index at which `isPast` holds, given that it holds from there on. */
export function search(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Excerpt {
  constructor(place, buffer, state, rateHz) {
    const all = new Float32Array(buffer);
    const count = all.length / 4;
    [this.time, this.x, this.y, this.speed] = [0, 1, 2, 3].map((column) =>
      all.subarray(column * count, (column + 1) * count),
    );
    Object.assign(this, { place, id: state.ids[place], periodMs: 1000 / rateHz }, state);
  }

  get status() {
    return this.statuses[this.place];
  }

  /** The x and y at a position, or else at the nearest sample that has any. */
  gazeNear(position) {
    const row = this.first + position;
    for (let step = 0; step <= this.x.length; step++) {
      const found = [row + step, row - step].find((own) => Number.isFinite(this.x[own]));
      if (found !== undefined) return [this.x[found], this.y[found]];
    }
    return undefined;
  }

  /** When a position is, in ms. It may lie in the context. */
  timeOf(position) {
    const row = this.first + position;
    const before = this.time[row - 1] ?? this.time[row] - this.periodMs;
    return (before + (this.time[row] ?? before + this.periodMs)) / 2;
  }

  /** The row of the first sample from a time on. */
  rowAt(timeMs) {
    return search(this.time.length, (row) => this.time[row] >= timeMs);
  }

  positionAt(timeMs) {
    return clamp(this.rowAt(timeMs) - this.first, 0, this.length);
  }

  /** The event that a sample lies in, as [first, stop, code]. */
  eventAt(sample) {
    const index = search(this.events.length, (event) => this.events[event][1] > sample);
    return this.events[Math.min(index, this.events.length - 1)];
  }

  /** The nearest boundary between two events, if there is one. */
  boundaryNear(position) {
    const [first, stop] = this.eventAt(position);
    const inner = [first, stop].filter((edge) => edge > 0 && edge < this.length);
    return inner.sort((a, b) => Math.abs(a - position) - Math.abs(b - position))[0];
  }

  get firstOpen() {
    return this.events.find((event) => event[2] === OPEN)?.[0];
  }
}
