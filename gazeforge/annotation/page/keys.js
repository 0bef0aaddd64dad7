// The keys. One list both runs them and fills the line of hints.
// A key counts by what it types, so the same hints hold on every keyboard.

import { ADOPTING } from "./lanes.js";

const LEAP_MS = 100;

/**
 * Each command has its `keys`, how they are `shown`, a `text`, and what it does. Only one that
 * `repeats` goes on while its key is held.
 */
export function commandsFor(editor) {
  return editor.excerpt.disagreements
    ? [...reviewing(editor), ...editing(editor), ...moving(editor), ...turning(editor)]
    : [...labelling(editor), ...editing(editor), ...moving(editor), ...turning(editor)];
}

const side = (key, left) => (key === left ? -1 : 1);

function labelling(editor) {
  return [
    {
      keys: [" "],
      shown: "Click or Space",
      text: "label up to the cursor",
      run: () => editor.click(),
    },
    { shown: "1–9, 0", text: "the same, with that class" },
  ];
}

function reviewing(editor) {
  const adopting = editor.excerpt.lanes.slice(0, ADOPTING.length).map(({ name }, index) => ({
    keys: [ADOPTING[index]],
    shown: ADOPTING[index].toUpperCase(),
    text: `take ${name}'s`,
    button: true,
    run: () => editor.edit("adopt", () => ({ annotator: name })),
  }));
  return [
    {
      keys: ["d"],
      shown: "D",
      text: "next disagreement",
      button: true,
      run: () => editor.nextDisagreement(),
    },
    ...adopting,
    {
      keys: ["h"],
      shown: "H",
      text: "meet halfway",
      button: true,
      run: (_, event) => (event.shiftKey ? editor.halveAll() : editor.edit("halve")),
    },
    { shown: "Shift H", text: "on all open boundaries", button: true, run: () => editor.halveAll() },
    { shown: "1–9, 0", text: "label it, or up to a cursor inside it" },
    { keys: [" "], shown: "Click or Space", text: "select", run: () => editor.click() },
    { keys: ["o"], shown: "O", text: "select an agreed event", run: () => editor.overrule() },
  ];
}

function editing(editor) {
  const onEvent = (type) => () => editor.edit(type, (_, sample) => ({ sample }));
  return [
    {
      keys: ["r"],
      shown: "R, then a digit",
      text: "relabel the whole event",
      run: () => {
        editor.isRelabelling = true;
        editor.say("Press the digit of the event's new class.");
      },
    },
    {
      keys: [",", "."],
      shown: "Drag or , .",
      text: "move a boundary",
      repeats: true,
      // The cursor follows the boundary, so it is read only when the moves before are saved.
      run: (key) => editor.edit("move", () => ({ position: editor.cursor, samples: side(key, ",") })),
    },
    {
      keys: ["s"],
      shown: "S",
      text: "split",
      run: () => editor.edit("split", (position) => ({ position })),
    },
    { keys: ["m"], shown: "M", text: "merge into the last", run: onEvent("merge") },
    {
      keys: ["backspace", "delete"],
      shown: "Backspace",
      text: "take the label off",
      run: onEvent("clear"),
    },
    {
      keys: ["z"],
      shown: "Z",
      text: "undo",
      button: true,
      run: (_, event) => editor.edit(event.shiftKey ? "redo" : "undo"),
    },
    { keys: ["y"], shown: "Y", text: "redo", button: true, run: () => editor.edit("redo") },
  ];
}

function moving(editor) {
  const { excerpt, view } = editor;
  const leap = Math.ceil(LEAP_MS / excerpt.periodMs);
  const stride = Math.round(Math.sqrt(leap));
  const step = (event) => (event.shiftKey ? leap : event.ctrlKey || event.altKey ? stride : 1);
  const commands = [
    {
      keys: ["arrowleft", "arrowright"],
      shown: "← →",
      text: `a sample (Ctrl or Alt: ${stride}; Shift: ${LEAP_MS} ms)`,
      run: (key, event) => editor.moveTo(editor.cursor + side(key, "arrowleft") * step(event)),
    },
    {
      keys: ["q", "w"],
      shown: "Q W",
      text: "last, next boundary",
      run: (key) => {
        const [first] = excerpt.eventAt(editor.cursor - 1);
        editor.moveTo(key === "q" ? first : excerpt.eventAt(editor.cursor)[1]);
      },
    },
    {
      keys: ["home", "end"],
      shown: "Home End",
      text: "first, last sample",
      run: (key) => editor.moveTo(key === "home" ? 0 : excerpt.length),
    },
    {
      keys: ["+", "=", "-"],
      shown: "+ − or Ctrl wheel",
      text: "zoom time",
      run: (key) => editor.zoom(key === "-" ? 1.5 : 1 / 1.5),
    },
    {
      keys: ["arrowup", "arrowdown"],
      shown: "↑ ↓",
      text: "zoom gaze",
      run: (key) => editor.magnify(key === "arrowup" ? 2 : 0.5),
    },
    {
      keys: ["pageup", "pagedown"],
      shown: "PgUp PgDn or wheel",
      text: "scroll",
      run: (key) => {
        const byMs = side(key, "pageup") * 0.7 * view.spanMs;
        editor.pan(byMs);
        editor.moveTo(excerpt.positionAt(excerpt.timeOf(editor.cursor) + byMs));
      },
    },
  ];
  return commands.map((command) => ({ ...command, repeats: true }));
}

function turning(editor) {
  const turn = (step) => () => editor.open(editor.excerpt.place + step);
  return [
    { keys: ["p"], shown: "P", text: "previous excerpt", button: true, run: turn(-1) },
    { keys: ["n"], shown: "N", text: "next", button: true, run: turn(1) },
    {
      keys: ["enter"],
      shown: "Enter",
      text: "finish the excerpt",
      button: true,
      run: () => editor.finish(),
    },
  ];
}

/** What a key types. A letter of another script counts as the Latin one in its place. */
function meaningOf({ key, code }) {
  const latin = /^[^\p{Script=Latin}\P{L}]$/u.test(key) && /^Key(.)$/.exec(code)?.[1];
  return (latin || key).toLowerCase();
}

export function handleKey(editor, event) {
  const key = meaningOf(event);
  const pressesButton = event.target.tagName === "BUTTON" && [" ", "enter"].includes(key);
  const isOurs = ["arrowleft", "arrowright"].includes(key)
    ? !event.metaKey
    : !event.altKey && (!(event.ctrlKey || event.metaKey) || ["z", "y"].includes(key));
  if (!editor.excerpt || pressesButton || !isOurs || ["shift", "capslock"].includes(key)) return;
  const { isRelabelling } = editor;
  if (isRelabelling) editor.say("");
  editor.isRelabelling = false;
  const command = commandsFor(editor).find(({ keys }) => keys?.includes(key)) ??
    forClass(editor, key, event, isRelabelling);
  if (!command) return;
  event.preventDefault();
  if (key !== "enter") editor.attention.acted();
  if (command.repeats || !event.repeat) command.run(key, event);
}

/** Shift and a digit's key also relabels, on keyboards where that types nothing with a meaning. */
function forClass(editor, key, event, isRelabelling) {
  const isDigit = /^\d$/.test(key);
  const digit = isDigit ? key : event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const code = editor.overview.classes.findIndex((own) => own.key === digit);
  if (code < 0) return undefined;
  return { run: () => (isDigit && !isRelabelling ? editor.label(code) : editor.relabel(code)) };
}
