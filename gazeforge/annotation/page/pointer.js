// The mouse: the cursor follows it, a click labels, and a boundary can be dragged.

import { OPEN, clamp } from "./excerpt.js";

const GRIP_PX = 5;
const SLIP_PX = 12; // A press that moves less is a click, at the place where it began.
const DRAG_PX = 4; // Enough between two labelled events, where no click could be meant.
const WHEEL_PX = [1, 16, 400]; // For each `deltaMode`.

export function followPointer(editor, plot) {
  const { view } = editor;
  let held = null; // Where the button went down, and the boundary there.

  const positionOf = (pixel) => editor.excerpt.positionAt(view.timeAt(pixel));
  const pointAt = (pixel) => {
    const { excerpt } = editor;
    const position = positionOf(pixel);
    const isBefore = view.timeAt(pixel) < excerpt.timeOf(position);
    editor.moveTo(position, clamp(position - isBefore, 0, excerpt.length - 1));
  };
  const boundaryAt = (pixel) => {
    const boundary = editor.excerpt.boundaryNear(positionOf(pixel));
    const distance = Math.abs(view.pixelOf(editor.excerpt.timeOf(boundary)) - pixel);
    return distance <= GRIP_PX ? boundary : undefined;
  };
  const leewayAt = (boundary) => {
    const isLabelled = (sample) => editor.excerpt.eventAt(sample)[2] !== OPEN;
    const isBetween = boundary && isLabelled(boundary - 1) && isLabelled(boundary);
    return isBetween && editor.armed === null ? DRAG_PX : SLIP_PX;
  };
  const on = (type, handle) => {
    plot.addEventListener(type, (event) => editor.excerpt && handle(event), { passive: false });
  };

  on("pointermove", ({ offsetX }) => {
    if (held && Math.abs(offsetX - held.pixel) >= held.leeway) held.isDragged = true;
    plot.style.cursor = (held ? held.boundary : boundaryAt(offsetX)) ? "col-resize" : "";
    if (!held || held.isDragged) pointAt(offsetX);
  });
  on("pointerdown", ({ button, offsetX, offsetY, pointerId }) => {
    if (button !== 0 || offsetX < view.left) return;
    editor.attention.acted();
    editor.isRelabelling = false;
    if (offsetY < view.rows.top) {
      const share = (offsetX - view.left) / (view.right - view.left);
      const timeMs = share * editor.excerpt.timeOf(editor.excerpt.length);
      return editor.pan(timeMs - view.spanMs / 2 - view.startMs);
    }
    const boundary = boundaryAt(offsetX);
    held = { pixel: offsetX, boundary, leeway: leewayAt(boundary) };
    pointAt(offsetX);
    plot.setPointerCapture(pointerId);
  });
  on("mousedown", ({ detail }) => {
    if (held) held.isSecondClick = detail > 1;
  });
  on("pointerup", () => {
    if (!held) return;
    const { boundary, isDragged, isSecondClick } = held;
    held = null;
    if (boundary && isDragged) {
      editor.edit("move", (position) => ({ position: boundary, samples: position - boundary }));
    } else if (!isSecondClick) {
      editor.click();
    }
  });
  on("pointercancel", () => (held = null));
  on("wheel", (event) => {
    event.preventDefault();
    if (held) return;
    editor.attention.acted();
    const pixels = (event.deltaX + event.deltaY) * WHEEL_PX[event.deltaMode];
    if (event.ctrlKey) editor.zoom(1.003 ** pixels, view.timeAt(event.offsetX));
    else editor.pan((pixels / view.width) * view.spanMs);
    pointAt(event.offsetX);
  });
}
