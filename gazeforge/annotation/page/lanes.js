// The labels, over the traces and in lanes below them. Each is named, so colour is never the only cue.

import { INK, clipped, colourOf, fill, penFor, write } from "./canvas.js";
import { OPEN } from "./excerpt.js";

export const ADOPTING = "abcefgijkl"; // The keys that take each annotator's labels in a review.
const ACCENT = "#5b2be0";
const ALARM = "#a40000";
const LONGEST_LINE = 24; // Characters of a lane's name.

/** Each lane's name, whole, on one line or two. In a review it begins with its key. */
function laneNames({ lanes, disagreements }) {
  const others = lanes.map(({ name }, index) => {
    const key = disagreements && ADOPTING[index]?.toUpperCase();
    const letters = [...(key ? `${key}: ${name}` : name.split(": ").at(-1))];
    const half = letters.length > LONGEST_LINE ? Math.ceil(letters.length / 2) : letters.length;
    return [letters.slice(0, half).join(""), letters.slice(half).join("")].filter(Boolean);
  });
  return [[disagreements ? "consensus" : lanes.length ? "yours" : "labels"], ...others];
}

export function nameWidth(canvas, excerpt) {
  const pen = penFor(canvas);
  const lines = laneNames(excerpt).flat();
  return Math.ceil(Math.max(...lines.map((line) => pen.measureText(line).width)));
}

function hatching(pen) {
  const tile = new OffscreenCanvas(8, 8).getContext("2d");
  tile.strokeStyle = "#999";
  tile.moveTo(0, 8);
  tile.lineTo(8, 0);
  tile.stroke();
  return pen.createPattern(tile.canvas, "repeat");
}

/**
 * `marks` has the `cursor`, the `hint` that stands beside it, the positions of `unsaved` edits, and
 * the stretch that is `framed` because the next key would change it.
 */
export function drawLanes(canvas, view, excerpt, marks) {
  const pen = penFor(canvas);
  const { rows, overview } = view;
  const hatch = hatching(pen);
  const style = (code, opacity) =>
    code === OPEN ? hatch : colourOf(overview.classes, code) + opacity;
  const pixelOf = (position) => view.pixelOf(excerpt.timeOf(position));
  const height = rows.lane(0).top - rows.top;
  const lanes = [excerpt, ...excerpt.lanes];

  clipped(pen, [view.left, 0, view.right - view.left, view.height], () => {
    lanes.forEach(({ events }, index) => {
      const lane = rows.lane(index);
      for (const [first, stop, code] of events) {
        const [left, right] = [pixelOf(first), pixelOf(stop)];
        if (right < view.left || left > view.right) continue;
        fill(pen, style(code, "66"), left, lane.top, right - left, lane.height);
        fill(pen, INK, left - 0.5, lane.top, 1, lane.height);
        if (index === 0 && code !== OPEN)
          fill(pen, style(code, "1c"), left, rows.top, right - left, height);
        if (index === 0) fill(pen, "#00000055", left - 0.5, rows.top, 1, height);
        const name = code === OPEN ? "no label" : overview.classes[code].name;
        const visible = [Math.max(left, view.left), Math.min(right, view.right)];
        writeName(
          pen,
          [name, code === OPEN ? "?" : shortName(overview.classes, code)],
          visible,
          lane,
        );
      }
    });
    drawContext(pen, view, [view.left, pixelOf(0)]);
    drawContext(pen, view, [pixelOf(excerpt.length), view.right]);
    for (const position of marks.unsaved) {
      fill(pen, ALARM, pixelOf(position) - 1.5, rows.top, 3, height);
      write(pen, "NOT SAVED", pixelOf(position) + 4, rows.top + 40, "left", ALARM);
    }
    for (const { first, stop } of excerpt.overruled ?? []) {
      const [left, right] = [first, stop].map(pixelOf);
      fill(pen, ALARM, left, rows.lane(0).top - 4, right - left, 4);
      write(pen, "overruled", Math.max(left, view.left), rows.lane(0).top - 14, "left", ALARM);
    }
    if (marks.framed) drawFrame(pen, view, marks.framed.map(pixelOf), excerpt.disagreements);
    drawCursor(pen, view, pixelOf(marks.cursor), marks.hint);
  });
  laneNames(excerpt).forEach((lines, index) => {
    const lane = rows.lane(index);
    lines.forEach((line, row) => {
      write(pen, line, 4, lane.top + ((row + 0.5) * lane.height) / lines.length, "left", INK);
    });
  });
  drawMap(pen, view, excerpt, style);
}

/** Its initial, or its key where an earlier class has the same. */
function shortName(classes, code) {
  const initial = classes[code].name[0];
  const isFirst = classes.findIndex(({ name }) => name[0] === initial) === code;
  return isFirst ? initial.toUpperCase() : classes[code].key;
}

function writeName(pen, names, [left, right], lane) {
  if (right - left < 4) return;
  const text = pen.measureText(names[0]).width + 4 < right - left ? names[0] : names[1];
  write(pen, text, (left + right) / 2, lane.top + lane.height / 2, "center", INK);
}

function drawContext(pen, view, [left, right]) {
  if (right <= left) return;
  const { top, bottom } = view.rows;
  fill(pen, "#ffffff70", left, top, right - left, bottom - top);
  fill(pen, INK, (left === view.left ? right : left) - 1, top, 2, bottom - top);
  if (right - left > 50) write(pen, "context", (left + right) / 2, view.rows.lane(0).top + 12);
}

/** Around an event's label, or in a review around the selection from top to bottom. */
function drawFrame(pen, view, [left, right], isTall) {
  const { top, bottom, lane } = view.rows;
  const box = isTall ? { top, height: bottom - top } : lane(0);
  if (isTall) fill(pen, `${ACCENT}22`, left, top, right - left, box.height);
  Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 2 });
  pen.strokeRect(left, box.top, right - left, box.height);
}

function drawCursor(pen, view, x, hint) {
  const { top, bottom, traces } = view.rows;
  fill(pen, ACCENT, x - 1, top, 2, bottom - top);
  if (!hint) return;
  const width = pen.measureText(hint).width + 10;
  const left = Math.max(x - width, view.left);
  fill(pen, ACCENT, left, traces[2].top + 20, width, 17);
  write(pen, hint, left + 5, traces[2].top + 29, "left", "#fff");
}

/** The whole excerpt, with a frame around what is shown. */
function drawMap(pen, view, excerpt, style) {
  const { top, height } = view.rows.map;
  const scale = (view.right - view.left) / excerpt.length;
  for (const [first, stop, code] of excerpt.events) {
    fill(pen, style(code, "99"), view.left + first * scale, top, (stop - first) * scale, height);
  }
  const [first, stop] = [view.startMs, view.endMs].map((timeMs) => excerpt.positionAt(timeMs));
  Object.assign(pen, { strokeStyle: INK, lineWidth: 2 });
  pen.strokeRect(view.left + first * scale, top, (stop - first) * scale, height);
  write(pen, "all", 4, top + height / 2, "left", INK);
}
