// The text around the plot. What users wrote only ever goes in as text nodes.

import { colourOf } from "./canvas.js";

const STATUS_MARKS = { finished: "✓", "partly coded": "…", "not started": "" };

export const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A button that leaves the focus where it is, so the keys keep working. A double click is one. */
function button(action, ...children) {
  const made = element("button", ...children);
  made.addEventListener("mousedown", (event) => event.preventDefault());
  made.addEventListener("click", ({ detail }) => detail > 1 || action());
  return made;
}

export function showOverview(overview, choose) {
  document.title = `${overview.task}: ${overview.name}`;
  const notices = [];
  if (overview.synthetic) notices.push("These data are synthetic.");
  if (overview.startedFrom) notices.push(`The labels start as those of ${overview.startedFrom}.`);
  Object.assign(byId("notice"), { textContent: notices.join(" "), hidden: !notices.length });
  overview.classes.forEach(({ name, definition, key }, code) => {
    const chip = button(() => choose(code), element("kbd", key), ` ${name}`);
    chip.style.borderColor = colourOf(overview.classes, code);
    chip.title = `Use this class for ${overview.task === "Review" ? "the selection" : "the next click"}`;
    byId("classes").append(element("dt", chip), element("dd", definition));
  });
}

export function showArmed(armed) {
  byId("classes")
    .querySelectorAll("button")
    .forEach((chip, code) => chip.setAttribute("aria-pressed", code === armed));
}

export function showKeys(commands) {
  const hints = commands.filter(({ shown }) => shown);
  byId("keys").replaceChildren(
    ...hints.map(({ shown, text, button: isButton, run }) => {
      const parts = [element("kbd", shown), ` ${text}`];
      return isButton ? button(() => run(null, {}), ...parts) : element("span", ...parts);
    }),
  );
}

export function showProgress(overview, excerpt, open) {
  const { statuses, place, stimulus } = excerpt;
  const title = `${overview.task} as ${overview.name}: excerpt ${place + 1}, ${statuses[place]}`;
  byId("title").textContent = stimulus ? `${title} (${stimulus})` : title;
  const finished = statuses.filter((status) => status === "finished").length;
  byId("progress").textContent = `${finished} of ${statuses.length} finished`;
  const list = byId("excerpts");
  while (list.children.length > statuses.length) list.lastChild.remove();
  while (list.children.length < statuses.length) {
    const index = list.children.length;
    list.append(button(() => open(index)));
  }
  statuses.forEach((status, index) => {
    const item = list.children[index];
    if (item.dataset.status !== status) {
      item.textContent = `${index + 1}${STATUS_MARKS[status] ?? "⏸"}`;
      item.title = item.dataset.status = status;
    }
    item.setAttribute("aria-current", index === place);
  });
}

export function showSaving({ waiting, trouble, conflict }) {
  const saved = byId("saved");
  const [usual, troubled] = waiting.length ? ["Saving…", "✗ NOT SAVED"] : ["✓ Saved", "✗ Stopped"];
  saved.textContent = trouble ? troubled : usual;
  document.body.classList.toggle("stopped", Boolean(trouble));
  saved.classList.toggle("unsaved", Boolean(trouble));
  byId("alarm").hidden = !trouble;
  byId("reload").hidden = !conflict;
  const edits = waiting.map(({ description }) => description).join("; ");
  byId("alarm-text").textContent = trouble ? `${edits && `NOT SAVED: ${edits}. `}${trouble}` : "";
}

export function showDisagreements({ disagreements, overruled }, selected, goTo) {
  const item = (found, mark) => {
    const text = `${mark} ${Math.round(found.duration_ms)} ms, ${found.labels}`;
    const made = button(() => goTo(found), text);
    made.setAttribute("aria-current", `${selected}` === `${[found.first, found.stop]}`);
    return element("li", made);
  };
  byId("review").hidden = false;
  const list = byId("disagreements");
  list.replaceChildren(...disagreements.map((found) => item(found, found.settled ? "✓" : "?")));
  list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  byId("overruling").hidden = !overruled.length;
  byId("overruled").replaceChildren(...overruled.map((found) => item(found, "!")));
}

export function showAgreement({ agreement, lanes }) {
  byId("agreement").hidden = !agreement;
  if (!agreement) return;
  const score = (value) => value?.toFixed(2) ?? "–";
  byId("agreement").replaceChildren(
    element("strong", `Your agreement with ${lanes[0].name}`),
    ...Object.entries(agreement).map(([scope, { kappa, eventF1 }]) =>
      element("p", `${scope}: kappa ${score(kappa)}, event F1 ${score(eventF1)}`),
    ),
  );
}
