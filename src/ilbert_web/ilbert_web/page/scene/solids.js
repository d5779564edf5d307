// Boxes, and the task's objects made of them. Each comes as {nearness, node}, to be painted far to near.

import { h } from "../dom.js";
import { hue } from "../parts/controls.js";
import { add, dot, inFrame, minus, rotate, scale } from "./poses.js";
import { nearness, outline, TOWARDS_EYE } from "./view.js";

const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const AROUND = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];

function faces(pose, size) {
  const half = AXES.map((axis, i) => scale(axis, size[i] / 2));
  return [0, 1, 2].flatMap((i) =>
    [1, -1].map((sign) => {
      const [across, along] = [half[(i + 1) % 3], half[(i + 2) % 3]];
      const corners = AROUND.map(([a, b]) =>
        add(scale(half[i], sign), add(scale(across, a), scale(along, b))),
      );
      const normal = rotate(pose.turn, scale(AXES[i], sign));
      return {
        top: i === 2 && sign > 0,
        front: dot(normal, TOWARDS_EYE) > 0,
        light: Math.abs(normal[2]) > 0.7 ? "lit" : Math.abs(normal[0]) > 0.7 ? "face" : "shade",
        points: outline(corners.map((corner) => inFrame(pose, corner))),
      };
    }),
  );
}

const polygon = ({ light, points }) => h("polygon", { class: light, points });

export const box = (pose, size) =>
  faces(pose, size)
    .filter((face) => face.front)
    .map(polygon);

export const shifted = (pose, local) => ({ at: inFrame(pose, local), turn: pose.turn });

export function shadow({ at, turn }, [x, y], level, spread = 0.012) {
  const corners = AROUND.map(([a, b]) =>
    inFrame({ at, turn }, [a * (x / 2 + spread), b * (y / 2 + spread), 0]),
  );
  return h("polygon.shadow", { points: outline(corners.map(([u, v]) => [u, v, level])) });
}

function lid(pose, { size: [x, y, z], handle }) {
  return [
    box(shifted(pose, [0, 0, -handle[2] / 2]), [x, y, z - handle[2]]),
    box(shifted(pose, [0, 0, (z - handle[2]) / 2]), handle),
  ];
}

function isInside(object, container, shape) {
  const [x, y, z, w] = container.turn;
  const local = rotate([-x, -y, -z, w], minus(object.at, container.at));
  return (
    object !== container && local.every((value, i) => Math.abs(value) < shape.size[i] / 2 + (i === 2) * 0.005)
  );
}

export function containerOf(object, world, task) {
  const holds = (other) =>
    task.objects[other.name].kind === "container" && isInside(object, other, task.objects[other.name]);
  return world.objects.find(holds);
}

// `look` adds classes. A container comes in two parts, so that its contents show through its near walls.
export function solid(object, world, task, look) {
  const shape = task.objects[object.name];
  const around = containerOf(object, world, task);
  const own = nearness(object.at);
  const near = around ? nearness(around.at) + (own - nearness(around.at)) / 1000 : own;
  const props = { class: `${hue(object.name)} ${look}`, "data-object": object.name };
  const part = (offset, ...content) => ({ nearness: near + offset, node: h("g.solid", props, content) });
  if (shape.kind !== "container")
    return [part(0, shape.kind === "lid" ? lid(object, shape) : box(object, shape.size))];
  const all = faces(object, shape.size);
  const walls = (front) => all.filter((face) => !face.top && face.front === front).map(polygon);
  const rim = h("polygon.rim", { points: all.find((face) => face.top).points });
  return [part(-0.001, h("g.hollow", null, walls(false))), part(0.001, h("g.walls", null, walls(true)), rim)];
}
