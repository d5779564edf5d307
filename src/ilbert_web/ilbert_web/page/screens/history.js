// History: each version of the skill with the question and answer that made it, and undo.

import { h } from "../dom.js";
import { button, icon, words } from "../parts/controls.js";
import { tutor } from "../robot.js";
import { skill } from "../state.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function change({ version, summary, question, answer, time }) {
  const { version: current, undoable } = skill();
  const undo = () => tutor("undo", { version: current });
  return h(
    "li.card.change",
    { key: version, class: version === current && "picked" },
    h("span.version", { role: "img", "aria-label": `Version ${version}` }, version),
    h(
      "div",
      null,
      h("h2", null, summary),
      h("p.muted", null, when.format(new Date(time)), version === current && " · in use"),
      question && h("p.said", null, h("b", null, "I asked"), h("span", null, words(question))),
      answer && h("p.said", null, h("b", null, "You said"), h("span", null, words(answer))),
    ),
    version === undoable && button("", [icon("undo"), "Undo"], undo),
  );
}

export function historyScreen() {
  const { history } = skill();
  return h(
    "main.page",
    { key: "history" },
    h("h1", null, "History"),
    h(
      "p.lead",
      null,
      history.length
        ? "Everything that this skill has learned, newest first."
        : "This skill has not learned anything yet.",
    ),
    h("ol.changes", null, history.map(change)),
  );
}
