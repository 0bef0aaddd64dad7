// Gaze and speed against time, and the gaze path.

import { INK, clipped, fill, penFor, rounded, tickStep, write } from "./canvas.js";

const DOTS_FROM_PX = 4; // Between samples.

export function drawTraces(canvas, view, excerpt) {
  const pen = penFor(canvas);
  const { unit, span, topSpeed } = view.overview;
  const first = Math.max(excerpt.rowAt(view.startMs) - 1, 0);
  const stop = Math.min(excerpt.rowAt(view.endMs) + 1, excerpt.time.length);
  const position = (values, middle, title, down) => {
    const range = span / view.gain;
    const step = tickStep(range, 5);
    const lowest = Math.ceil((middle - range / 2) / step);
    const ticks = Array.from({ length: 7 }, (_, index) => (lowest + index) * step);
    return { values, title, ticks, share: (value) => 0.5 + (down * (value - middle)) / range };
  };
  const fastest = topSpeed / view.gain;
  const speed = {
    values: excerpt.speed,
    title: `speed (${unit}/s, root scale)`,
    ticks: [0.04, 0.2, 0.5].map((share) => tickStep(share * fastest, 1.5)),
    share: (value) => 1 - Math.sqrt(Math.min(value / fastest, 1)),
  };
  const traces = [
    position(excerpt.x, view.centre[0], `x (${unit}), right is up`, -1),
    position(excerpt.y, view.centre[1], `y (${unit}), as on the screen`, 1),
    speed,
  ];
  drawTimeAxis(pen, view);
  traces.forEach((trace, index) => {
    drawPanel(pen, view, excerpt, { ...trace, ...view.rows.traces[index], first, stop });
  });
}

function middleOf(values, usual) {
  const step = Math.ceil(values.length / 2000);
  const seen = values.filter((value, row) => row % step === 0 && !Number.isNaN(value)).sort();
  return seen.length
    ? (seen[Math.floor(seen.length / 50)] + seen.at(-1 - seen.length / 50)) / 2
    : usual;
}

function drawTimeAxis(pen, view) {
  const { top, bottom } = view.rows;
  const step = tickStep(view.spanMs, 12);
  for (let tick = Math.ceil(view.startMs / step); tick * step < view.endMs; tick++) {
    const x = view.pixelOf(tick * step);
    fill(pen, "#eee", x, top, 1, bottom - top);
    write(pen, `${rounded((tick * step) / 1000)} s`, x, bottom + 9);
  }
}

function drawPanel(pen, view, excerpt, panel) {
  const { top, height } = panel;
  const width = view.right - view.left;
  const pixelOf = (value) => top + panel.share(value) * height;
  for (const tick of panel.ticks.filter((value) => Math.abs(panel.share(value) - 0.5) < 0.47)) {
    fill(pen, "#eee", view.left, pixelOf(tick), width, 1);
    write(pen, rounded(tick), view.left - 5, pixelOf(tick), "right");
  }
  clipped(pen, [view.left, top, width, height], () => {
    drawLoss(pen, view, excerpt, panel);
    drawLine(pen, view, excerpt, panel, pixelOf);
    write(pen, panel.title, view.left + 5, top + 9, "left", INK);
  });
  pen.strokeStyle = "#bbb";
  pen.strokeRect(view.left + 0.5, top + 0.5, width, height);
}

function drawLoss(pen, view, excerpt, { first, stop, top, height }) {
  for (let row = first; row < stop; row++) {
    if (!Number.isNaN(excerpt.x[row])) continue;
    const left = view.pixelOf(excerpt.timeOf(row - excerpt.first));
    while (row < stop && Number.isNaN(excerpt.x[row])) row++;
    const width = Math.max(view.pixelOf(excerpt.timeOf(row - excerpt.first)) - left, 1);
    fill(pen, "#00000018", left, top, width, height);
    fill(pen, INK, left, top + height - 3, width, 3);
    if (width > 26) write(pen, "lost", left + width / 2, top + height - 12);
  }
}

/** Where many samples share a pixel, a bar from their least to their greatest stands for them. */
function drawLine(pen, view, excerpt, { values, first, stop }, pixelOf) {
  const spacing = (view.right - view.left) / (view.spanMs / excerpt.periodMs);
  const bunch = Math.max(Math.floor(1 / spacing), 1);
  let isJoined = false;
  pen.beginPath();
  pen.fillStyle = pen.strokeStyle = INK;
  for (let row = first; row < stop; row += bunch) {
    let [low, high] = [Infinity, -Infinity];
    for (let own = row; own < Math.min(row + bunch, stop); own++) {
      if (values[own] < low) low = values[own];
      if (values[own] > high) high = values[own];
    }
    const x = view.pixelOf(excerpt.time[row]);
    if (low <= high) {
      pen[isJoined ? "lineTo" : "moveTo"](x, pixelOf(low));
      if (high > low) pen.lineTo(x, pixelOf(high));
      if (spacing >= DOTS_FROM_PX) pen.fillRect(x - 1.5, pixelOf(low) - 1.5, 3, 3);
    }
    isJoined = low <= high;
  }
  pen.stroke();
}

/** The path of some samples in bold, within that of the time around them. */
export function drawPath(canvas, view, excerpt, [from, to], colour) {
  const pen = penFor(canvas);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [first, stop] = [excerpt.first + from, excerpt.first + to];
  const middle = [excerpt.x, excerpt.y].map((values, axis) =>
    middleOf(values.subarray(first, stop), view.overview.centre[axis]),
  );
  const scale = (width * view.gain) / view.overview.span;
  const point = (row) => [
    width / 2 + (excerpt.x[row] - middle[0]) * scale,
    height / 2 + (excerpt.y[row] - middle[1]) * scale,
  ];
  const trace = (start, end, strokeStyle, lineWidth) => {
    Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" });
    pen.beginPath();
    const step = Math.ceil((end - start) / 1000);
    for (let row = Math.max(start, 0); row < end; row += step) pen.lineTo(...point(row));
    pen.stroke();
  };
  const reach = Math.round(500 / excerpt.periodMs);
  trace(first - reach, Math.min(stop + reach, excerpt.x.length), "#bbb", 1);
  trace(first - 1, stop, colour, 2);
  const [x, y] = point(stop - 1);
  fill(pen, INK, x - 2.5, y - 2.5, 5, 5);
  const bar = tickStep(width / scale, 8);
  fill(pen, INK, 8, height - 8, bar * scale, 2);
  write(pen, `${rounded(bar)} ${view.overview.unit}`, 8, height - 17, "left");
  write(pen, "■ ends here", width - 6, height - 9, "right");
}
