// Starts the page.

import { Editor } from "./editor.js";
import { commandsFor, handleKey } from "./keys.js";
import { byId, showKeys, showOverview } from "./panels.js";
import { followPointer } from "./pointer.js";
import { Reviewer } from "./reviewer.js";
import { load } from "./saving.js";

const overview = await load("overview").catch((error) => {
  byId("message").textContent = `The page did not open: ${error.message}`;
  throw error;
});
overview.classes.forEach((own, code) => {
  own.key = own.name === "undefined" ? "0" : String(code + 1);
});

const Kind = overview.task === "Review" ? Reviewer : Editor;
export const editor = new Kind(overview, () => showKeys(commandsFor(editor)));
showOverview(overview, (code) => editor.choose(code));
followPointer(editor, byId("plot"));
new ResizeObserver(() => editor.draw()).observe(byId("plot"));
addEventListener("keydown", (event) => handleKey(editor, event));
addEventListener("beforeunload", (event) => {
  editor.remember();
  if (editor.outbox.waiting.length) event.preventDefault();
});
byId("reload").addEventListener("click", () => editor.reload());
await editor.start();
