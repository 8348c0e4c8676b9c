// Choosing a node in the picture, with a pointer or the keyboard; and what a pointer is told there.
import { all, listed } from "./dom.js";
import { typeset } from "./numbers.js";

const MOST_LINES = 8; // in a tooltip

/** The node that an element belongs to: its row's, or else its box's or arrow's. */
export function nodeAt(element) {
  const owner = element.closest("[data-softmax-of], [data-node], [data-nodes]");
  if (!owner) return null;
  const { softmaxOf, node, nodes } = owner.dataset;
  return Number(softmaxOf ?? node ?? listed(nodes).at(-1));
}

/** Each row of a neuron, each other box and each labelled weight becomes a stop for Tab. */
export function addTabStops(svg, graph, { focus, choose }) {
  svg.setAttribute("role", "group");
  for (const shape of all(svg, "[data-nodes]:not(.edge, .aim)")) {
    const rows = all(shape, ".row[data-node]:not(.derived)");
    for (const stop of rows.length ? rows : [shape]) {
      stop.setAttribute("tabindex", 0);
      stop.setAttribute("role", "button");
      stop.setAttribute("aria-label", graph.name(nodeAt(stop)).text);
      stop.addEventListener("keydown", (event) => {
        if (event.key === "Enter") choose(nodeAt(stop));
      });
      stop.addEventListener("keyup", (event) => {
        if (event.key === "Tab") focus(stop);
      });
    }
  }
}

/** A tooltip is written when it is pointed at, so it never runs ahead of the step. */
export function addTooltips(svg, graph, knownNow) {
  const tooltip = document.createElementNS("http://www.w3.org/2000/svg", "title");
  svg.addEventListener("pointermove", (event) => {
    const shape = event.target.closest("[data-nodes]");
    if (!shape || event.buttons) return tooltip.remove();
    const known = knownNow();
    const words = (x) => (x === null ? "?" : typeset(x));
    const describe = (node) =>
      `${graph.name(node).text} = ${words(known.value(node))}, gradient ${words(known.gradient(node))}`;
    const nodes = listed(shape.dataset.nodes).slice(-MOST_LINES).map(Number);
    tooltip.textContent = nodes.map(describe).join("\n");
    if (tooltip.parentNode !== shape) shape.append(tooltip);
  });
}
