// The picture is a parallel projection from where the teacher stands, facing the robot. One unit is 1 mm.

import { dot } from "./poses.js";

const AZIMUTH = 0.3; // rad to the teacher's right, so that boxes show two sides
const ELEVATION = 0.66; // rad

const [cosA, sinA, cosE, sinE] = [
  Math.cos(AZIMUTH),
  Math.sin(AZIMUTH),
  Math.cos(ELEVATION),
  Math.sin(ELEVATION),
];
const RIGHT = [-sinA, cosA, 0];
const DOWN = [cosA * sinE, sinA * sinE, -cosE];

export const TOWARDS_EYE = [cosA * cosE, sinA * cosE, sinE];
export const FLATTENING = sinE; // of a circle on the table

export const project = (point) => [
  Math.round(1e4 * dot(RIGHT, point)) / 10,
  Math.round(1e4 * dot(DOWN, point)) / 10,
];
export const nearness = (point) => dot(TOWARDS_EYE, point);
export const outline = (points) => points.map((point) => project(point).join()).join(" ");

// The point at height z that is drawn at [u, v].
export function unproject([u, v], z) {
  const [right, near] = [u / 1000, (v / 1000 + z * cosE) / sinE];
  return [near * cosA - right * sinA, near * sinA + right * cosA, z];
}

export function viewBox(points, margin) {
  const drawn = points.map(project);
  const ends = [0, 1].map((axis) => drawn.map((point) => point[axis]));
  const [left, top] = ends.map((values) => Math.min(...values) - margin);
  const [right, bottom] = ends.map((values) => Math.max(...values) + margin);
  return [left, top, right - left, bottom - top].map(Math.round).join(" ");
}
