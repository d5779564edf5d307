// Correcting a take's timeline, beside a replay of it.

import { h } from "../dom.js";
import { button, hue } from "../parts/controls.js";
import { stepWords, timeline } from "../parts/timeline.js";
import { tutor } from "../robot.js";
import { clamp, UPRIGHT } from "../scene/poses.js";
import { scene } from "../scene/scene.js";
import { skill, state, update } from "../state.js";

const VERBS = { reach: "reach for", grasp: "grasp", carry: "carry", release: "release", idle: "nothing" };
const SHORTEST = 0.05; // s, of a step

let draft = null; // {skill, take, frames, steps, selected, time}

export const correcting = () =>
  draft?.skill === skill().id && skill().takes.some(({ id }) => id === draft.take.id);

export async function correct(take) {
  const reply = await tutor("replay", { take: take.id });
  if (!reply) return;
  const steps = take.segments.length
    ? take.segments
    : [{ verb: "idle", object: "", start: 0, end: take.seconds }];
  const frames = JSON.parse(reply.message);
  draft = {
    skill: skill().id,
    take,
    frames,
    steps: steps.map((step) => ({ ...step })),
    selected: 0,
    time: 0,
  };
  update();
}

// Edits work on the selected step, and leave no gap or overlap with its neighbours.
const editing = (change) => (event) => update(void change(draft.steps[draft.selected], event));

const setVerb = editing((step, { target }) => {
  step.verb = target.value;
  step.object = step.verb === "idle" ? "" : step.object || Object.keys(state.task.objects)[0];
});

const setObject = editing((step, { target }) => (step.object = target.value));

const startHere = editing((step) => {
  const previous = draft.steps[draft.selected - 1];
  step.start = previous.end = clamp(draft.time, previous.start, step.end);
});

const split = editing((step) => {
  const inside = draft.time > step.start + SHORTEST && draft.time < step.end - SHORTEST;
  const time = inside ? draft.time : (step.start + step.end) / 2;
  draft.steps.splice(++draft.selected, 0, { ...step, start: time });
  step.end = time;
});

const remove = editing((step) => {
  draft.steps.splice(draft.selected, 1);
  if (draft.selected) draft.steps[--draft.selected].end = step.end;
  else draft.steps[0].start = step.start;
});

const close = () => update(void (draft = null));

async function save() {
  if (await tutor("correct", { take: draft.take.id, segments: draft.steps })) close();
}

function choice(label, value, options, onchange) {
  const option = ([name, text]) => h("option", { value: name }, text);
  return h("label", null, label, h("select", { value, onchange }, options.map(option)));
}

function editor(step) {
  const edit = (label, onclick, possible = true) => button("small", label, onclick, { disabled: !possible });
  const objects = Object.keys(state.task.objects).map((name) => [name, name]);
  return h(
    "div.card.editor",
    null,
    h(
      "div.row.even",
      null,
      choice("Action", step.verb, Object.entries(VERBS), setVerb),
      step.object && choice("Object", step.object, objects, setObject),
    ),
    h(
      "div.row.even",
      null,
      edit("Start here", startHere, draft.selected > 0),
      edit("Split", split),
      edit("Remove", remove, draft.steps.length > 1),
    ),
  );
}

function stepRow(step, index) {
  const select = () => update(void Object.assign(draft, { selected: index, time: step.start }));
  const props = {
    class: hue(step.object),
    "aria-pressed": String(index === draft.selected),
    onclick: select,
  };
  return h(
    "li",
    null,
    h("button.step", props, stepWords(step), h("small", null, `${step.start.toFixed(1)} s`)),
  );
}

function replay() {
  const frame = draft.frames.find(({ time }) => time >= draft.time) ?? draft.frames.at(-1);
  const objects = Object.entries(frame.objects).map(([name, at]) => ({ name, at, turn: UPRIGHT }));
  const closed = draft.steps.some(
    ({ verb, start, end }) => verb === "carry" && start <= draft.time && draft.time <= end,
  );
  const oninput = ({ target }) => update(void (draft.time = Number(target.value)));
  const slider = { type: "range", min: 0, max: draft.take.seconds, step: "any", value: draft.time, oninput };
  return h(
    "section.stage.card",
    { "aria-label": "Replay" },
    scene({ objects, hand: frame.hand && { at: frame.hand, closed } }),
    h(
      "div.scrubber",
      null,
      timeline(draft.steps, draft.take.seconds, draft.selected),
      h("input", { ...slider, "aria-label": "Moment in the take" }),
    ),
  );
}

export function correctionScreen() {
  return h(
    "main.split",
    { key: "correction" },
    replay(),
    h(
      "section.panel",
      null,
      h("h1", null, `Correct ${draft.take.title.toLowerCase()}`),
      h("p.muted", null, "Pick a step, and slide through the take to see what your hand did."),
      h("ol.step-list.grow", null, draft.steps.map(stepRow)),
      editor(draft.steps[draft.selected]),
      h(
        "div.row.even",
        null,
        button("primary", "Save", save),
        button("", "Cancel", close, { disabled: false }),
      ),
    ),
  );
}
