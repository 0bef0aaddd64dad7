// A review. One disagreement is selected until it is settled, and every edit applies to it alone.

import { Editor } from "./editor.js";
import { showDisagreements } from "./panels.js";

const REACH_PX = 6; // A disagreement of one sample is hard to hit.
const OF_THE_EXCERPT = ["undo", "redo", "finish"];

const spanOf = ({ first, stop }) => [first, stop];

export class Reviewer extends Editor {
  /** The selected disagreement, unless nothing is selected or something that all agreed on. */
  get #current() {
    return this.excerpt.disagreements.find((found) => `${spanOf(found)}` === `${this.selected}`);
  }

  entered({ selected }) {
    this.selected = selected ?? null;
    if (!this.#current) this.nextDisagreement();
  }

  showState() {
    super.showState();
    showDisagreements(this.excerpt, this.selected, (found) => this.goTo(spanOf(found)));
  }

  edit(type, details) {
    if (OF_THE_EXCERPT.includes(type)) return super.edit(type, details, null);
    if (!this.selected) return this.say("Nothing is selected. Click a disagreement first.");
    return super.edit(type, details);
  }

  halveAll() {
    super.edit("halve", undefined, null);
  }

  saved(state, edit) {
    const { disagreements, events, overruled } = this.excerpt;
    const wasOpen = this.#current?.settled === false;
    super.saved(state, edit);
    if (["undo", "redo"].includes(edit.type)) {
      const sample = firstDifference(events, state.events);
      const found = disagreements.find(({ first, stop }) => first <= sample && sample < stop);
      if (found) this.goTo(spanOf(found));
    } else if (wasOpen && this.#current?.settled) {
      this.nextDisagreement();
    }
    const samples = (spans) => spans.reduce((sum, { first, stop }) => sum + stop - first, 0);
    if (samples(state.overruled) > samples(overruled)) {
      this.say("You have changed what all annotators agreed on. Z takes that back.");
    }
  }

  sampleAt({ cursor, pointed }) {
    return pointed ?? Math.min(cursor, this.excerpt.length - 1);
  }

  /** A click only selects, so it has no class. */
  classForClick() {
    return undefined;
  }

  click() {
    const { excerpt, view } = this;
    const sample = this.sampleAt(this);
    const pixelOf = (position) => view.pixelOf(excerpt.timeOf(position));
    const distance = ({ first, stop }) =>
      Math.max(pixelOf(first) - pixelOf(sample), pixelOf(sample + 1) - pixelOf(stop), 0);
    const listed = [...excerpt.disagreements, ...excerpt.overruled];
    const [nearest] = listed.sort((a, b) => distance(a) - distance(b));
    const reach = REACH_PX + pixelOf(sample + 1) - pixelOf(sample);
    if (nearest && distance(nearest) <= reach) this.#select(spanOf(nearest));
    else this.say("All annotators agree here. To change it all the same, select it with O.");
  }

  /** Select the event at the cursor, as far as nobody disputes it. */
  overrule() {
    const sample = this.sampleAt(this);
    let [first, stop] = this.excerpt.eventAt(sample);
    for (const found of this.excerpt.disagreements) {
      if (found.stop <= sample) first = Math.max(first, found.stop);
      else if (found.first > sample) stop = Math.min(stop, found.first);
      else return this.#select(spanOf(found));
    }
    this.#select([first, stop]);
    this.say("You have selected what all annotators agreed on.");
  }

  choose(code) {
    this.relabel(code);
  }

  /** With the cursor inside the selection, only up to there. */
  label(code) {
    const [first, stop] = this.selected ?? [];
    this.edit("label", (at) => ({ position: first < at && at < stop ? at : stop, code }));
  }

  showOpen() {
    if (this.#current?.settled === false) this.goTo(this.selected);
    else this.nextDisagreement();
  }

  nextDisagreement() {
    const all = this.excerpt.disagreements;
    const after = all.indexOf(this.#current) + 1;
    const next = [...all.slice(after), ...all.slice(0, after)].find(({ settled }) => !settled);
    if (next) return this.goTo(spanOf(next));
    this.#select(null);
    const isFinished = this.excerpt.status === "finished";
    this.say(`Everything here is settled.${isFinished ? "" : " Enter finishes the excerpt."}`);
  }

  goTo(span) {
    const { excerpt, view } = this;
    const [startMs, endMs] = span.map((position) => excerpt.timeOf(position));
    if (startMs < view.startMs + 0.05 * view.spanMs || endMs > view.endMs - 0.05 * view.spanMs) {
      const leadMs = Math.max((view.spanMs - (endMs - startMs)) / 2, 0.1 * view.spanMs);
      view.panTo(startMs - leadMs, excerpt);
    }
    Object.assign(this, { cursor: span[0], pointed: span[0] });
    view.centreOn(excerpt, this.cursor);
    this.#select(span);
  }

  #select(span) {
    this.selected = span;
    this.say("");
    this.showState();
    this.draw();
  }
}

/** The first sample to which two lists of events give different labels. */
function firstDifference(before, after) {
  const index = before.findIndex((event, own) => `${event}` !== `${after[own]}`);
  if (index < 0) return undefined;
  const [[first, stop, code], [, otherStop, otherCode]] = [before[index], after[index]];
  return code === otherCode ? Math.min(stop, otherStop) : first;
}
