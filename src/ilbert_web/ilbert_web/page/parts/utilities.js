// How much the selector wants each behaviour just now. The highest is the one that the robot follows.

import { h } from "../dom.js";
import { state } from "../state.js";

export function utilities() {
  if (!state.selection) return null;
  const { active, behaviours, utilities: values } = state.selection;
  // Utilities have no unit and no zero, so the bars span from the lowest to the highest.
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const bar = (name, index) =>
    h(
      "li",
      { "aria-current": name === active && "true" },
      h("span", null, name),
      h("span.meter", null, h("span", { style: `width:${8 + (92 * (values[index] - low)) / (high - low || 1)}%` })),
      h("span.value", null, values[index].toFixed(2)),
    );
  return h("ul.utilities", { "aria-label": "How much the robot wants to do each thing" }, behaviours.map(bar));
}
