// The arm and the hand. Both are sketches: only the gripper's pose and the fingertips are measured.

import { h } from "../dom.js";
import { clamp, inFrame, UPRIGHT } from "./poses.js";
import { box, shifted } from "./solids.js";
import { nearness, outline, project } from "./view.js";

// m, roughly a Panda's
const SHOULDER = 0.333;
const UPPER_ARM = 0.327;
const FOREARM = 0.393;
const WRIST_UP = 0.21;
const WRIST_BACK = 0.088;

function elbowAndWrist([x, y, z]) {
  const heading = Math.atan2(y, x);
  const [out, up] = [Math.hypot(x, y) - WRIST_BACK, z - SHOULDER];
  const span = Math.hypot(out, up);
  const bend = Math.acos(clamp((UPPER_ARM ** 2 + span ** 2 - FOREARM ** 2) / (2 * UPPER_ARM * span), -1, 1));
  const lift = Math.atan2(up, out) + bend;
  const at = (radius, height) => [radius * Math.cos(heading), radius * Math.sin(heading), height];
  return [at(UPPER_ARM * Math.cos(lift), SHOULDER + UPPER_ARM * Math.sin(lift)), at(out, z)];
}

function limb(from, to, width) {
  const points = outline([from, to]);
  return [
    h("polyline.edge", { points, "stroke-width": width + 6 }),
    h("polyline.shell", { points, "stroke-width": width }),
  ];
}

function joint(at, r) {
  const [cx, cy] = project(at);
  return [h("circle.joint", { cx, cy, r }), h("circle.cap", { cx, cy, r: r * 0.55 })];
}

export function arm(gripper) {
  const head = inFrame(gripper, [0, 0, WRIST_UP]);
  const [elbow, wrist] = elbowAndWrist(head);
  const shoulder = [0, 0, SHOULDER];
  const finger = (side) =>
    box(shifted(gripper, [0, side * (gripper.gap / 2 + 0.007), 0.018]), [0.02, 0.014, 0.056]);
  const base = [
    box({ at: [-0.02, 0, 0.02], turn: UPRIGHT }, [0.22, 0.18, 0.04]),
    limb([0, 0, 0.075], shoulder, 96),
    limb(shoulder, elbow, 82),
    joint(shoulder, 52),
  ];
  const reach = [
    h("g.fingers", null, finger(-1), finger(1)),
    box(shifted(gripper, [0, 0, 0.072]), [0.055, 0.19, 0.055]),
    limb(inFrame(gripper, [0, 0, 0.125]), head, 58),
    limb(elbow, wrist, 68),
    limb(wrist, head, 62),
    joint(elbow, 46),
    joint(head, 37),
  ];
  return [
    { nearness: nearness([0, 0, 0]), node: h("g.arm", null, base) },
    { nearness: nearness(head), node: h("g.arm", null, reach) },
  ];
}

// Strokes around the point between the fingertips, each as [path, width].
function handStrokes(closed) {
  const gap = closed ? 20 : 40;
  return [
    [`M22 -104Q${-gap - 22} -108 ${-gap - 36} -48`, 19],
    [`M16 -94Q${-gap - 18} -92 ${-gap - 20} -22`, 20],
    [`M14 -82Q${-gap - 6} -70 ${-gap} -4`, 21],
    [`M50 -84Q${gap + 24} -44 ${gap - 4} -6`, 24],
    ["M58 -112 28 -90", 64],
    ["M104 -146 58 -112", 50],
  ];
}

export function hand({ at, closed }, props = {}) {
  const strokes = handStrokes(closed);
  const stroke =
    (kind, extra) =>
    ([d, width]) =>
      h("path", { class: kind, d, "stroke-width": width + extra });
  return h(
    "g.hand",
    { transform: `translate(${project(at)})`, ...props },
    strokes.map(stroke("edge", 6)),
    strokes.map(stroke("skin", 0)),
    h("path.cuff", { d: "M92 -137 124 -161" }),
  );
}
