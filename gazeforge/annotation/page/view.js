// Where things lie on the plot. The scales change only when the annotator changes them.

import { clamp } from "./excerpt.js";

const MARGIN = { left: 56, right: 8, top: 4, bottom: 20 };
const LANE_HEIGHT = 28;
const MAP_HEIGHT = 14;
const GAP = 6;

export class View {
  width = 1;
  height = 1;
  lanes = 1;
  startMs = 0;
  gain = 1; // How far gaze and speed are magnified.
  nameWidth = 0; // That of the longest lane's name.

  constructor(overview) {
    this.overview = overview;
    this.centre = overview.centre; // The x and y in the middle of their panels.
    this.spanMs = overview.rateHz > 200 ? 2000 : 3000;
  }

  get left() {
    return Math.max(MARGIN.left, this.nameWidth + 10);
  }

  get right() {
    return this.width - MARGIN.right;
  }

  get endMs() {
    return this.startMs + this.spanMs;
  }

  pixelOf(timeMs) {
    return this.left + ((timeMs - this.startMs) / this.spanMs) * (this.right - this.left);
  }

  timeAt(pixel) {
    return this.startMs + ((pixel - this.left) / (this.right - this.left)) * this.spanMs;
  }

  /** The top and height of the map of the whole excerpt, of each trace and of each lane. */
  get rows() {
    const map = { top: MARGIN.top, height: MAP_HEIGHT };
    const lanesTop = this.height - MARGIN.bottom - this.lanes * LANE_HEIGHT;
    const top = map.top + map.height + GAP;
    const third = (lanesTop - top) / 3;
    const traces = [0, 1, 2].map((index) => ({ top: top + index * third, height: third - GAP }));
    const lane = (index) => ({ top: lanesTop + index * LANE_HEIGHT, height: LANE_HEIGHT - 3 });
    return { map, traces, lane, top, bottom: this.height - MARGIN.bottom };
  }

  /** Show from a time on, as far as the excerpt and its context reach. */
  panTo(startMs, excerpt) {
    const edge = 0.1 * this.spanMs;
    const earliest = Math.min(excerpt.time[0], -edge);
    const latest = Math.max(excerpt.time.at(-1), excerpt.timeOf(excerpt.length) + edge);
    this.startMs = clamp(startMs, earliest, Math.max(latest - this.spanMs, earliest));
  }

  /** Change the time scale, keeping one time where it is. */
  zoom(factor, aroundMs, excerpt) {
    const share = (aroundMs - this.startMs) / this.spanMs;
    const longest = 1.3 * Math.max(excerpt.time.at(-1) - excerpt.time[0], 3000);
    this.spanMs = clamp(this.spanMs * factor, 12 * excerpt.periodMs, longest);
    this.panTo(aroundMs - share * this.spanMs, excerpt);
  }

  /** Magnified, the panels cannot hold all gaze, so they centre on that at a position. */
  centreOn(excerpt, position) {
    this.centre = (this.gain > 1 && excerpt.gazeNear(position)) || this.overview.centre;
  }

  /** Centre anew if the gaze at a position is about to leave a panel, and tell whether so. */
  follow(excerpt, position) {
    const gaze = this.gain > 1 ? excerpt.gazeNear(position) : undefined;
    const reach = (0.4 * this.overview.span) / this.gain;
    const isLeaving = gaze?.some((value, axis) => Math.abs(value - this.centre[axis]) > reach);
    if (isLeaving) this.centre = gaze;
    return isLeaving;
  }

  /** Turn the page if a time is close to an edge, and tell whether that was so. */
  reveal(timeMs, excerpt) {
    const share = (timeMs - this.startMs) / this.spanMs;
    if (share >= 0.03 && share <= 0.97) return false;
    this.panTo(timeMs - (share < 0.5 ? 0.8 : 0.1) * this.spanMs, excerpt);
    return true;
  }
}
