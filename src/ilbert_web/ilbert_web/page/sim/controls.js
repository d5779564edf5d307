// Dragging in the simulated cell. With the hand in, a finger leads the hand; otherwise it moves objects.
// Tapping a thing and then a place does the same as dragging it there.

import { h } from "../dom.js";
import { button, icon } from "../parts/controls.js";
import { link, trigger } from "../robot.js";
import { add, distance } from "../scene/poses.js";
import { ring } from "../scene/scene.js";
import { state, update } from "../state.js";
import { aimAt, pointing, sizeOf, whereIs } from "./aim.js";
import { Puppet } from "./puppet.js";

const DRAGGED = 30; // mm in the picture; less is a tap
const DWELL = 500; // ms that the empty hand rests on a thing before it takes hold
const NUDGED = 0.02; // m; less is tracking noise
const DROP = 0.005; // m above its support from which a moved thing is let fall

let puppet = null;
let reaching = false;
let teacher = false; // the cell has one hand, so of several tablets only one leads it in a take
let wasRecording = false;
let lifted = ""; // the object that a finger has picked up, when there is no hand
let gesture = null;

const carried = () => (puppet ? puppet.chosen : lifted);

export const handIdle = () => puppet?.idle();

export const leadTheHand = (wanted) => (teacher = wanted);

export function followRecording() {
  const recording = Boolean(state.library?.recording);
  reaching &&= state.screen === "Run" && !recording;
  if (wasRecording && !recording) teacher = false;
  wasRecording = recording;
  const wanted = state.sim && ((recording && teacher) || reaching);
  if (wanted === Boolean(puppet)) return;
  puppet?.leave();
  [puppet, lifted, gesture] = [wanted ? new Puppet() : null, "", null];
}

export function place({ name, at: [x, y, z], turn }) {
  const orientation = { x: turn[0], y: turn[1], z: turn[2], w: turn[3] };
  link.publish("sim/move", "ilbert_msgs/msg/TrackedObject", {
    name,
    pose: { position: { x, y, z }, orientation },
  });
}

// From the bottom up, so that each thing finds its support in place.
export function restore(world) {
  const displaced = ({ name, at }) =>
    !whereIs(name) || whereIs(name).hidden || distance(at, whereIs(name).at) > NUDGED;
  world.objects
    .filter(displaced)
    .sort((a, b) => a.at[2] - b.at[2])
    .forEach(place);
}

// Set down square, which also stands a toppled thing up again.
const hovering = (name, { at }) => ({
  name,
  at: add(at, [0, 0, sizeOf(name)[2] / 2 + DROP]),
  turn: [0, 0, 0, 1],
});

function take(name) {
  Object.assign(gesture, { tookAt: gesture.spot, aim: null });
  puppet?.follow(null);
  if (puppet) puppet.pick(name);
  else lifted = name;
  update();
}

function track(event) {
  const { spot, object } = pointing(event.currentTarget, event.clientX, event.clientY, carried());
  const restless = object !== gesture.object || distance(spot, gesture.restingAt ?? spot) > DRAGGED / 2;
  if (restless) clearTimeout(gesture.dwell);
  if (restless && puppet && object && !carried()) {
    const began = Object.assign(gesture, { restingAt: spot });
    gesture.dwell = setTimeout(() => gesture === began && !carried() && take(object), DWELL);
  }
  Object.assign(gesture, { spot, object });
  // Until it has been dragged, a thing that was just taken stays over where it was.
  gesture.moved ||= Boolean(gesture.tookAt) && distance(spot, gesture.tookAt) > DRAGGED;
  gesture.aim = gesture.tookAt && !gesture.moved ? null : aimAt({ spot, object }, carried());
  puppet?.follow(gesture.aim);
  update();
}

function press(event) {
  if (gesture || !state.world || state.library.recording?.countdown) return;
  if (state.library.recording && !puppet) {
    if (state.world.hand) return;
    teacher = true; // nobody else leads it, as after a reload
    followRecording();
  }
  event.currentTarget.setPointerCapture(event.pointerId);
  const { spot, object } = pointing(event.currentTarget, event.clientX, event.clientY, "");
  gesture = { pointer: event.pointerId, spot };
  if (object && !carried() && !event.target.closest(".hand")) take(object);
  track(event);
}

function lift(event) {
  if (gesture?.pointer !== event.pointerId) return;
  const { aim, object } = gesture;
  if (carried() && aim && event.type === "pointerup") {
    if (puppet) puppet.put(aim);
    else place(hovering(lifted, aim));
    lifted = "";
  } else if (puppet && object && !carried()) take(object);
  puppet?.follow(null);
  gesture = null;
  update();
}

// The world with this tablet's own hand in it, which answers a finger sooner than the camera's would.
function felt(world) {
  if (!world) return world;
  let moving = null;
  if (puppet?.holding) {
    const below = sizeOf(puppet.holding)[2] / 2 - puppet.underside;
    moving = { ...whereIs(puppet.holding), at: add(puppet.at, [0, 0, below]), hidden: false };
  } else if (lifted && gesture?.aim) moving = hovering(lifted, gesture.aim);
  const objects = world.objects.map((each) => (each.name === moving?.name ? moving : each));
  return {
    ...world,
    objects,
    hand: puppet ? { at: puppet.at, closed: Boolean(puppet.holding) } : world.hand,
  };
}

// What the scene needs in order to be dragged.
export function draggable(world) {
  if (!state.sim) return { world };
  const onpointermove = (event) => gesture?.pointer === event.pointerId && track(event);
  const target = gesture?.aim?.at ?? whereIs(lifted)?.at;
  return {
    world: felt(world),
    over: target && (puppet || lifted) && ring(target, Math.max(0.05, sizeOf(carried())[0] * 0.75), "target"),
    props: {
      class: "draggable",
      onpointerdown: press,
      onpointermove,
      onpointerup: lift,
      onpointercancel: lift,
    },
  };
}

export function hint() {
  if (carried()) return `Now take the ${carried()} to where it goes.`;
  if (state.library.recording && !puppet)
    return state.world?.hand ? "Another tablet is leading the hand." : "Drag a thing to where it goes.";
  return puppet
    ? "Drag the hand onto a thing, then on to where it goes."
    : "This cell is simulated. Drag things to move them.";
}

export function simButtons(putBack = () => trigger("sim/reset")) {
  if (state.library.recording) return null;
  const toggle = () => update(void (reaching = !reaching));
  return h(
    "div.row",
    null,
    state.screen === "Run" && button("small", "Reach in", toggle, { "aria-pressed": String(reaching) }),
    button("small", [icon("undo"), "Put things back"], putBack),
  );
}
