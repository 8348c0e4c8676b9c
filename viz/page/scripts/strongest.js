// The few strongest routes from a node to the loss, found as in teach/strongest.py.
import { passed } from "./graph.js";

// A product that is NaN spoils the whole gradient, so it comes first.
const strength = ({ product }) => (Number.isNaN(product) ? Infinity : Math.abs(product));

/** Each route with its edges from the root down; the sum of the others; and the count of all. */
export function strongestRoutes(graph, pass, start) {
  const { routesShown } = graph.data.notation;
  // For each node: the first link of each of its strongest routes, which leads `onward` to the
  // next link; the sum over the `rest` of its routes; and the `count` of them all.
  const found = [];
  found[graph.root] = { links: [{ product: 1 }], rest: 0, count: 1n };
  for (let node = graph.root - 1; node >= start; node--) {
    if (node !== start && !graph.inputs(node).length) continue;
    const links = [];
    let rest = 0;
    let count = 0n;
    for (const edge of graph.uses[node]) {
      const above = found[edge.user];
      const slope = pass.slopes[edge.user][edge.position];
      for (const onward of above.links) {
        links.push({ product: passed(onward.product, slope), edge, onward });
      }
      if (above.rest !== 0) rest += passed(above.rest, slope);
      count += above.count;
    }
    links.sort((a, b) => strength(b) - strength(a) || 0);
    for (const { product } of links.splice(routesShown)) rest += product;
    found[node] = { links, rest, count };
  }
  const { links, rest, count } = found[start];
  const routes = links.map((link) => ({ product: link.product, edges: edgesOf(link) }));
  return { routes, rest, count };
}

function edgesOf(link) {
  const edges = [];
  for (let at = link; at.edge; at = at.onward) edges.push(at.edge);
  return edges.reverse();
}
