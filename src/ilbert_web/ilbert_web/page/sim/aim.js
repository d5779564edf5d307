// Where on the table, a shelf or another object a finger on the picture means.

import { TABLE } from "../scene/scene.js";
import { clamp } from "../scene/poses.js";
import { unproject } from "../scene/view.js";
import { state } from "../state.js";

const WALL_ROOM = 0.03; // m kept from a container's wall or a support's edge
const ELBOW_ROOM = 0.03; // m between things on the table
const BASE_ROOM = 0.28; // m around the robot's base

export const sizeOf = (name) => state.task.objects[name]?.size ?? [0, 0, 0];
export const whereIs = (name) => state.world?.objects.find((each) => each.name === name);
export const topOf = ({ name, at }) => at[2] + sizeOf(name)[2] / 2;

// The finger's place in the picture, and the object under it other than the one it is moving.
export function pointing(svg, clientX, clientY, moving) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  const under = document.elementsFromPoint(clientX, clientY).map((node) => node.closest("[data-object]"));
  const solid = (node) => node && node.dataset.object !== moving && !(moving && node.matches(".label"));
  return { spot: [x, y], object: under.find(solid)?.dataset.object };
}

// The point on which the underside of `moving` would be set, and whether that is a container's rim.
export function aimAt({ spot, object }, moving) {
  const size = sizeOf(moving);
  const support = whereIs(object);
  if (support) {
    const free = unproject(spot, topOf(support));
    const slack = Math.max(
      0,
      (Math.min(...sizeOf(object).slice(0, 2)) - Math.max(size[0], size[1])) / 2 - WALL_ROOM,
    );
    const within = (i) => clamp(free[i], support.at[i] - slack, support.at[i] + slack);
    const into = state.task.objects[object].kind === "container" && slack > 0;
    return { at: [within(0), within(1), topOf(support)], into };
  }
  for (const { position, size: sides } of Object.values(state.task.fixtures ?? {})) {
    const level = position[2] + sides[2] / 2;
    const [x, y] = unproject(spot, level + size[2] / 2);
    if ([x, y].every((value, i) => Math.abs(value - position[i]) < sides[i] / 2))
      return { at: [x, y, level] };
  }
  return { at: [...clear(unproject(spot, size[2] / 2), moving), 0] };
}

function clear([x, y], moving) {
  const size = sizeOf(moving);
  const outward = Math.max(1, BASE_ROOM / (Math.hypot(x, y) || BASE_ROOM));
  const spot = [TABLE.x, TABLE.y].map(([low, high], i) =>
    clamp([x, y][i] * outward, low + size[i] / 2, high - size[i] / 2),
  );
  for (const { name, at } of moving ? state.world.objects.filter(({ name }) => name !== moving) : []) {
    const overlap = [0, 1].map(
      (i) => (size[i] + sizeOf(name)[i]) / 2 + ELBOW_ROOM - Math.abs(spot[i] - at[i]),
    );
    const axis = overlap[0] < overlap[1] ? 0 : 1;
    if (overlap[axis] > 0) spot[axis] += overlap[axis] * (Math.sign(spot[axis] - at[axis]) || 1);
  }
  return spot;
}
