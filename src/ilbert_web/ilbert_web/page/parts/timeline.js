// A take's actions along a bar, each in the colour of its object.

import { h } from "../dom.js";
import { hue } from "./controls.js";

export const stepWords = ({ verb, object }) => (object ? `${verb} ${object}` : "nothing");

export function timeline(segments, seconds, selected = -1) {
  const share = (time) => `${(100 * time) / (seconds || 1)}%`;
  const span = ({ verb, object, start, end }, index) =>
    h(
      "span",
      {
        class: `${hue(object)} ${verb} ${index === selected ? "selected" : ""}`,
        style: `left:${share(start)};width:${share(end - start)}`,
      },
      object && (end - start) / seconds > 0.14 && verb,
    );
  const label =
    segments
      .filter(({ object }) => object)
      .map(stepWords)
      .join(", ") || "no actions";
  return h("div.timeline", { role: "img", "aria-label": label }, segments.map(span));
}
