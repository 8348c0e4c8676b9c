// A node's gradient as a sum over its routes to the loss, in the words of teach/routes.py.
import { worked } from "./equations.js";
import { number, productOf, someOf, sumOf } from "./formulas.js";
import { typeset } from "./numbers.js";
import { strongestRoutes } from "./strongest.js";

/** The total and the notes in markup, and the edges of the routes that they show. */
export function routesOf(lines, node) {
  const { graph, pass } = lines;
  const { routes, rest, count } = strongestRoutes(graph, pass, node);
  const edges = routes.flatMap((route) => route.edges);
  const terms = routes.map((route) => number(route.product));
  const notes = routes.filter((route) => route.edges.length).map((route) => routeLine(lines, route));
  const others = count - BigInt(routes.length);
  if (others) {
    terms.push(number(rest));
    notes.push(`… and ${howMany(others)} more, none of them larger, which add up to ${typeset(rest)}`);
  }
  if (edges.some((edge) => lines.local(edge).through)) notes.push(graph.data.notation.oneEdge);
  const total = lines.equation(worked([lines.gradient(node)], [sumOf(terms)], pass.gradients[node]));
  const line = `${total}, the sum over ${howMany(count)} ${count === 1n ? "route" : "routes"}`;
  return { line, notes, edges };
}

function routeLine(lines, { edges, product }) {
  const factors = (factor) => productOf(someOf(lines.graph.data.notation, edges, factor));
  const names = factors((edge) => lines.local(edge));
  const numbers = factors((edge) => number(lines.local(edge).value));
  return lines.equation(worked([names], [numbers], product));
}

/** A count in full, or its size if it would fill the line. */
function howMany(count) {
  if (count < 10n ** 30n) return count.toLocaleString("en");
  const digits = String(count);
  return `about 10^${Math.round(digits.length + Math.log10(Number(`0.${digits}`)))}`;
}
