// The page's state, and all that an annotator can do. The server decides what each edit does.

import { Attention } from "./attention.js";
import { INK, colourOf } from "./canvas.js";
import { Excerpt, OPEN, clamp } from "./excerpt.js";
import { drawLanes, nameWidth } from "./lanes.js";
import * as panels from "./panels.js";
import { Outbox, load } from "./saving.js";
import { drawPath, drawTraces } from "./traces.js";
import { View } from "./view.js";

const { byId } = panels;
const MEMORY = `gazeforge ${location.pathname}`;

export class Editor {
  excerpt = null;
  cursor = 0;
  pointed = null; // The sample under the mouse, unless a key has moved the cursor since.
  selected = null; // In a review, the [first, stop] that edits are confined to.
  armed = null; // The class that was chosen for the next click.
  isRelabelling = false; // Whether the next digit is for the whole event.
  opening = false;
  attention = new Attention();

  /** `opened()` is called after each excerpt has been drawn. */
  constructor(overview, opened) {
    Object.assign(this, { overview, opened, view: new View(overview) });
    this.outbox = new Outbox({
      saved: (state, edit) => this.saved(state, edit),
      refused: (text) => this.say(text),
      changed: () => {
        panels.showSaving(this.outbox);
        if (this.outbox.trouble) this.drawLabels();
      },
      progressed: (progress) => this.#progressed(progress),
      resumed: () => this.reload(),
    });
  }

  say(text) {
    byId("message").textContent = text;
  }

  /** Open where this link was left, or else where the work was. */
  async start() {
    const { zoom, ...spot } = JSON.parse(localStorage.getItem(MEMORY)) ?? {};
    Object.assign(this.view, zoom);
    const { ids, statuses } = await load("progress");
    const lastEdited = ids.indexOf(this.overview.lastEdited);
    if (ids.includes(spot.id)) await this.open(ids.indexOf(spot.id), spot);
    else if (statuses[lastEdited] === "partly coded") await this.open(lastEdited);
    else await this.resume(statuses);
    this.outbox.watch();
  }

  get #spot() {
    const { excerpt, cursor, selected, view } = this;
    return { id: excerpt.id, cursor, selected, startMs: view.startMs };
  }

  remember() {
    const zoom = { spanMs: this.view.spanMs, gain: this.view.gain };
    if (this.excerpt) localStorage.setItem(MEMORY, JSON.stringify({ ...this.#spot, zoom }));
  }

  /** `spot` has the cursor, selection and scrolling to go back to, and whether to `discard` edits. */
  async open(place, spot = {}) {
    if (this.opening || place < 0 || place >= this.excerpt?.ids.length) return;
    this.opening = true;
    try {
      if (!spot.discard && !(await this.outbox.settled())) {
        return this.say("Some edits are not saved.");
      }
      const paths = [`excerpts/${place}/samples`, `excerpts/${place}`];
      const [samples, state] = await Promise.all(paths.map(load));
      this.excerpt = new Excerpt(place, samples, state, this.overview.rateHz);
      Object.assign(this, { pointed: null, selected: null, armed: null, isRelabelling: false });
      this.cursor = spot.cursor ?? this.excerpt.firstOpen ?? 0;
      const leadMs = this.excerpt.timeOf(this.cursor) - 0.1 * this.view.spanMs;
      this.view.panTo(spot.startMs ?? leadMs, this.excerpt);
      this.view.centreOn(this.excerpt, this.cursor);
      if (this.excerpt.status === "finished") this.attention.see(this.excerpt);
      this.outbox.open(this.excerpt);
      this.say("");
      this.entered(spot);
      this.showState();
      this.draw();
      byId("excerpts").children[place].scrollIntoView({ block: "nearest", inline: "nearest" });
      this.attention.restart();
      this.opened();
    } catch (error) {
      this.say(`Excerpt ${place + 1} did not open: ${error.message}`);
    } finally {
      this.opening = false;
    }
  }

  /** Called once an excerpt is loaded, for a review to select something in it. */
  entered() {}

  /** Show the labels as they are saved, at the same spot. */
  async reload() {
    const unsure = this.outbox.waiting.map(({ description }) => description);
    try {
      const { ids, statuses } = await load("progress");
      const place = ids.indexOf(this.excerpt.id);
      const spot = place < 0 ? {} : this.#spot;
      await this.open(place < 0 ? statuses.length - 1 : place, { ...spot, discard: true });
      if (unsure.length) this.say(`These are the saved labels. Check: ${unsure.join("; ")}.`);
    } catch (error) {
      this.say(error.message);
    }
  }

  /** Open the excerpt that was left partly coded, or else the next that is not finished. */
  resume(statuses, after = -1) {
    const places = statuses.map((_, step) => (after + 1 + step) % statuses.length);
    const next = (status) => places.find((place) => statuses[place] === status);
    const order = after < 0 ? ["partly coded", "not started"] : ["not started", "partly coded"];
    const place = next(order[0]) ?? next(order[1]);
    if (place === undefined && after >= 0) return this.say("All excerpts are finished. Thank you!");
    return this.open(place ?? 0);
  }

  #progressed({ ids, statuses }) {
    if (!this.excerpt || !ids.includes(this.excerpt.id)) return;
    Object.assign(this.excerpt, { ids, statuses, place: ids.indexOf(this.excerpt.id) });
    panels.showProgress(this.overview, this.excerpt, (place) => this.open(place));
  }

  /** The view stays as it is: had it moved, the next click would land somewhere else than meant. */
  saved(state, edit) {
    const { excerpt } = this;
    const [lanes, wasFinished] = [excerpt.lanes.length, excerpt.status === "finished"];
    const cleared = edit.type === "clear" && excerpt.eventAt(edit.sample);
    Object.assign(excerpt, state);
    const isReopened = wasFinished && excerpt.status !== "finished";
    this.say(isReopened ? "This excerpt is no longer finished. Enter finishes it again." : "");
    if (edit.type === "move") this.moveTo(excerpt.boundaryNear(edit.position + edit.samples), null);
    if (cleared && !this.selected) this.moveTo(cleared[0], null);
    this.showState();
    if (lanes === state.lanes.length) this.drawLabels();
    else this.draw();
    this.remember();
    if (edit.type !== "finish") return;
    this.attention.restart();
    if (!state.agreement) this.resume(state.statuses, excerpt.place);
  }

  showState() {
    panels.showProgress(this.overview, this.excerpt, (place) => this.open(place));
    panels.showAgreement(this.excerpt);
  }

  draw() {
    const { excerpt, view } = this;
    if (!excerpt) return;
    const { clientWidth: width, clientHeight: height } = byId("plot");
    const lanes = 1 + excerpt.lanes.length;
    Object.assign(view, { width, height, lanes, nameWidth: nameWidth(byId("labels"), excerpt) });
    drawTraces(byId("traces"), view, excerpt);
    this.drawLabels();
    this.attention.see(excerpt, excerpt.positionAt(view.startMs), excerpt.positionAt(view.endMs));
    this.remember();
  }

  drawLabels() {
    const { excerpt, cursor, overview } = this;
    const [first, stop, code] = excerpt.eventAt(this.sampleAt(this));
    const next = this.classForClick(cursor);
    const hint = next === undefined ? "" : `${overview.classes[next].name} up to here`;
    const unsaved = this.outbox.trouble ? this.outbox.waiting.map(({ position }) => position) : [];
    const framed = excerpt.disagreements ? this.selected : code !== OPEN && [first, stop];
    drawLanes(byId("labels"), this.view, excerpt, { cursor, hint, unsaved, framed });
    const shown = [first, code === OPEN && cursor > first ? cursor : stop];
    const colour = code === OPEN ? INK : colourOf(overview.classes, code);
    drawPath(byId("path"), this.view, excerpt, shown, colour);
    panels.showArmed(next);
    const durationMs = Math.round(excerpt.timeOf(shown[1]) - excerpt.timeOf(first));
    const name = code === OPEN ? "no label" : overview.classes[code].name;
    const time = (excerpt.timeOf(cursor) / 1000).toFixed(3);
    byId("cursor").textContent =
      `${time} s, after sample ${cursor} of ${excerpt.length}: ${name}, ${durationMs} ms`;
  }

  /** The sample whose event is meant. Where the labels end, that is the last event made. */
  sampleAt({ cursor, pointed }) {
    const sample = pointed ?? Math.min(cursor, this.excerpt.length - 1);
    const [first, , code] = this.excerpt.eventAt(sample);
    return code === OPEN && first > 0 && cursor === first ? first - 1 : sample;
  }

  /** What a click would call the samples before a position. The first two classes take turns. */
  classForClick(position) {
    const [first, , code] = this.excerpt.eventAt(position - 1);
    if (position === 0) return undefined;
    if (this.armed !== null) return this.armed;
    return code === OPEN ? this.#classAfter(first) : undefined;
  }

  #classAfter(position) {
    return position > 0 && this.excerpt.eventAt(position - 1)[2] === 0 ? 1 : 0;
  }

  choose(code) {
    this.armed = this.armed === code ? null : code;
    this.drawLabels();
  }

  /** Move the cursor by a key, and the view with it. Only with `pointed` does the view stay. */
  moveTo(position, pointed) {
    const { excerpt, view } = this;
    this.cursor = clamp(position, 0, excerpt.length);
    this.pointed = pointed ?? null;
    const hasTurned = pointed === undefined && view.reveal(excerpt.timeOf(this.cursor), excerpt);
    if (view.follow(excerpt, this.cursor) || hasTurned) this.draw();
    else this.drawLabels();
  }

  /** `details(position, sample)` are given where the cursor was, on the labels as they will be. */
  edit(type, details = () => ({}), selected = this.selected) {
    if (this.opening) return;
    if (this.outbox.trouble) return this.say("That was not taken: nothing can be saved just now.");
    const { cursor, pointed } = this;
    const make = () => {
      const made = details(cursor, this.sampleAt({ cursor, pointed }));
      return made && { edit: { type, ...made }, selected };
    };
    const time = (this.excerpt.timeOf(cursor) / 1000).toFixed(3);
    this.outbox.send(make, cursor, `${type} at ${time} s`);
  }

  click() {
    const { armed } = this;
    if (this.classForClick(this.cursor) === undefined) return;
    this.armed = null;
    this.edit("label", (position) => {
      const [first, , old] = this.excerpt.eventAt(position - 1);
      if (armed === null && old !== OPEN) return null; // A click just before has labelled it.
      return { position, code: armed ?? this.#classAfter(first) };
    });
  }

  label(code) {
    this.armed = null;
    this.edit("label", (position) => ({ position, code }));
  }

  relabel(code) {
    this.armed = null;
    this.edit("relabel", (_, sample) => ({ sample, code }));
  }

  finish() {
    const { excerpt, attention } = this;
    if (attention.isHasty()) return this.say("Have a look first, then press Enter again.");
    if (excerpt.agreement) return this.resume(excerpt.statuses, excerpt.place);
    const isDraft = this.overview.startedFrom && !excerpt.disagreements;
    const unseen = isDraft ? attention.firstUnseen(excerpt) : undefined;
    if (unseen !== undefined) {
      this.view.panTo(excerpt.timeOf(unseen) - 0.1 * this.view.spanMs, excerpt);
      this.moveTo(unseen, null);
      this.draw();
      return this.say("This part of the draft had not been on the screen. Check it, then Enter.");
    }
    this.edit("finish");
    if (excerpt.firstOpen !== undefined && this.outbox.waiting.length === 1) this.showOpen();
  }

  showOpen() {
    this.moveTo(this.excerpt.firstOpen);
  }

  zoom(factor, aroundMs = this.excerpt.timeOf(this.cursor)) {
    this.view.zoom(factor, aroundMs, this.excerpt);
    this.draw();
  }

  magnify(factor) {
    this.view.gain = clamp(this.view.gain * factor, 0.25, 64);
    this.view.centreOn(this.excerpt, this.cursor);
    this.draw();
  }

  pan(byMs) {
    this.view.panTo(this.view.startMs + byMs, this.excerpt);
    this.draw();
  }
}
