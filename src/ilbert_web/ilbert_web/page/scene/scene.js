// The cell as a picture: the table, the objects, the arm, and a hand if there is one.

import { h } from "../dom.js";
import { hue } from "../parts/controls.js";
import { state } from "../state.js";
import { arm, hand } from "./figures.js";
import { add, UPRIGHT } from "./poses.js";
import { box, isInside, shadow, solid } from "./solids.js";
import { FLATTENING, nearness, outline, project, viewBox } from "./view.js";

export const TABLE = { x: [-0.16, 0.8], y: [-0.72, 0.72] }; // m; what the arm can reach, and a little more
const THICKNESS = 0.03; // m
const HEADROOM = [-0.15, 0, 0.8]; // the highest that the elbow usually gets
const CLOSE_UP = 250; // mm around the things that a question is about
const LETTER = 15; // mm that a letter of a label takes, on average

function table() {
  const [[back, front], [left, right]] = [TABLE.x, TABLE.y];
  const at = [(back + front) / 2, (left + right) / 2, -THICKNESS / 2];
  const rule = (from, to) => h("polyline.rule", { points: outline([from, to]) });
  return h(
    "g.table",
    null,
    box({ at, turn: UPRIGHT }, [front - back, right - left, THICKNESS]),
    [0, 0.2, 0.4, 0.6].map((x) => rule([x, left, 0], [x, right, 0])),
    [-0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6].map((y) => rule([back, y, 0], [front, y, 0])),
  );
}

export function ring(at, radius, kind) {
  const [cx, cy] = project(at);
  return h("ellipse.ring", { class: kind, cx, cy, rx: radius * 1000, ry: radius * 1000 * FLATTENING });
}

// Under a thing that stands on the table; over one that is on or in another, clear of that one's label.
function label(object, world, look) {
  const { size } = state.task.objects[object.name];
  const [x, y] = project(object.at);
  const inside = world.objects.some((other) => isInside(object, other, state.task.objects[other.name]));
  const raised = object.at[2] - size[2] / 2 > 0.03;
  const clear = 400 * size[2] + 380 * Math.max(size[0], size[1]) + 28;
  const width = object.name.length * LETTER + 34;
  const shift = raised ? [-500 * size[1] - width / 2 - 40, -20] : [0, inside ? 0 : clear];
  return h(
    "g.label",
    {
      class: `${hue(object.name)} ${look}`,
      transform: `translate(${add([x, y], shift)})`,
      "data-object": object.name,
    },
    h("rect", { x: -width / 2, y: -21, width, height: 42, rx: 21 }),
    h("text", { y: 9 }, object.name),
  );
}

function fixtures() {
  return Object.values(state.task.fixtures ?? {}).map(({ position, size }) => ({
    nearness: nearness(position) - Math.max(size[0], size[1]) / 2,
    node: h("g.fixture", null, box({ at: position, turn: UPRIGHT }, size)),
  }));
}

function lookOf(object, highlight) {
  if (highlight.length) return highlight.includes(object.name) ? "marked" : "faded";
  return object.hidden ? "hidden" : "";
}

function solids(world, highlight) {
  return [
    ...world.objects.flatMap((each) => solid(each, world, state.task, lookOf(each, highlight))),
    ...fixtures(),
  ];
}

const painted = (parts) => parts.sort((a, b) => a.nearness - b.nearness).map((part) => part.node);

const known = (world) => ({
  ...world,
  objects: world.objects.filter(({ name }) => name in state.task.objects),
});

// All the rims are painted before all the fills, so that halos which overlap become one.
function halos(objects) {
  const disc =
    (kind) =>
    ({ name, at }) => {
      const [cx, cy] = project(at);
      return h("circle", { class: kind, cx, cy, r: 500 * Math.hypot(...state.task.objects[name].size) + 22 });
    };
  return h("g.halo", null, objects.map(disc("outer")), objects.map(disc("inner")));
}

// `around` lists points to show close up, instead of the whole table.
export function scene(given, { highlight = [], around = null, over = null, props = {} } = {}) {
  const world = known(given ?? { objects: [] });
  const tops = Object.values(state.task.fixtures ?? {}).map(({ position }) => add(position, [0, 0, 0.3]));
  const corners = TABLE.x.flatMap((x) => TABLE.y.map((y) => [x, y, -THICKNESS]));
  const frame = around?.length ? viewBox(around, CLOSE_UP) : viewBox([...corners, HEADROOM, ...tops], 28);
  const names = world.objects.map(({ name }) => name).join(", ");
  return h(
    "svg.scene",
    { viewBox: frame, role: "img", "aria-label": `The table: ${names}`, ...props },
    table(),
    h(
      "g",
      null,
      world.objects.map((each) => shadow(each, state.task.objects[each.name].size, 0)),
    ),
    halos(world.objects.filter(({ name }) => highlight.includes(name))),
    h("g", null, painted([...solids(world, highlight), ...(world.gripper ? arm(world.gripper) : [])])),
    h(
      "g",
      null,
      world.objects.map((each) => label(each, world, lookOf(each, highlight))),
    ),
    h("g", null, over),
    world.hand && [ring([...world.hand.at.slice(0, 2), 0], 0.04, "shadow"), hand(world.hand)],
  );
}

// The objects alone, close up, with those that an answer is about in colour.
export function thumbnail(given, highlight) {
  const world = known(given);
  const about = world.objects.filter(({ name }) => highlight.includes(name));
  if (!about.length) return null;
  const reach = Math.max(...about.flatMap(({ name }) => state.task.objects[name].size));
  const props = {
    viewBox: viewBox(
      about.map(({ at }) => at),
      850 * reach,
    ),
    "aria-hidden": "true",
  };
  return h("svg.thumbnail", props, painted(solids(world, highlight)));
}
