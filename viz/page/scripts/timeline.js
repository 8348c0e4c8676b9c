// The steps of steps.py, and what is known after each.
import { edgeKey } from "./graph.js";

export class Timeline {
  constructor(graph) {
    this.graph = graph;
    this.steps = graph.data.steps.map(([phase, node, use]) => ({ phase, node, use }));
    this.last = this.steps.length - 1;
    this.computedAt = new Map();
    this.reachedAt = new Map(); // a node's first backward step; one for each other use follows it
    this.walkedAt = new Map(); // going backward
    this.steps.forEach(({ phase, node, use }, position) => {
      if (phase === "Forward") this.computedAt.set(node, position);
      const isFirstUse = use === null || use === 0;
      if (phase === "Backward" && isFirstUse) this.reachedAt.set(node, position);
      if (use !== null) this.walkedAt.set(edgeKey(graph.uses[node][use]), position);
    });
  }

  /** The edges that a step goes along. */
  edges({ phase, node, use }) {
    if (phase !== "Forward") return use === null ? [] : [this.graph.uses[node][use]];
    return this.graph.inputs(node).map((_, position) => ({ user: node, position }));
  }

  /** What a reader may see of a pass after the step at `position`. Unknown numbers are null. */
  known(pass, position) {
    const hasValue = (node) => (this.computedAt.get(node) ?? 0) <= position;
    // 0 or less until the backward pass reaches the node
    const usesDone = (node) => position + 1 - this.reachedAt.get(node);
    const isComplete = (node) => usesDone(node) >= Math.max(1, this.graph.uses[node].length);
    return {
      pass,
      hasValue,
      isComplete,
      isWalked: (edge) => this.walkedAt.get(edgeKey(edge)) <= position,
      value: (node) => (hasValue(node) ? pass.values[node] : null),
      gradient: (node) => {
        if (isComplete(node)) return pass.gradients[node];
        return usesDone(node) > 0 ? sumSoFar(this.graph, pass, node, usesDone(node)) : null;
      },
    };
  }
}

/** A node's gradient once its first `count` uses have passed back their shares. */
export function sumSoFar(graph, pass, node, count) {
  return graph.uses[node].slice(0, count).reduce((sum, use) => sum + pass.share(use), 0);
}
