// The graph of content.py, and both passes over it.
import { evaluate } from "./operation.js";

/** The chain rule for one edge. A slope of 0 passes 0, even if upstream is infinite. */
export const passed = (upstream, slope) => (slope === 0 ? 0 : upstream * slope);

/** As edge_key in scene.py. */
export const edgeKey = ({ user, position }) => `${user}:${position}`;

export class Graph {
  constructor(data) {
    this.data = data;
    this.operations = Object.keys(data.operations).map(Number); // in the order of the forward pass
    this.root = this.operations.at(-1) ?? 0;
    /** @type {{user: number, position: number}[][]} where each slot goes, in backward order */
    this.uses = data.values.map(() => []);
    for (const user of [...this.operations].reverse()) {
      this.inputs(user).forEach((x, position) => this.uses[x].push({ user, position }));
    }
    const nodes = Array.from({ length: this.root + 1 }, (_, node) => node);
    this.givens = [...nodes.filter((node) => !data.operations[node]), ...data.targets];
    const slopes = [];
    for (const node of this.operations) slopes[node] = data.operations[node].slopes.map(Number);
    this.recorded = this.withGradients(data.values.map(Number), slopes);
  }

  inputs(node) {
    return this.data.operations[node]?.inputs ?? [];
  }

  form(node) {
    return this.data.forms[this.data.operations[node].form];
  }

  name(slot) {
    const [markup, text, binding] = this.data.names[slot];
    return { markup, text, binding };
  }

  isConstant(slot) {
    return slot > this.root;
  }

  /** Both passes, with the givens as they are in `numbers`. It may throw a Refusal. */
  pass(numbers) {
    const values = [...numbers];
    const slopes = [];
    for (const node of this.operations) {
      const found = evaluate(this.form(node), this.inputs(node).map((x) => values[x]));
      values[node] = found.y;
      slopes[node] = found.slopes;
    }
    return this.withGradients(values, slopes);
  }

  withGradients(values, slopes) {
    const gradients = values.map(() => 0);
    const share = ({ user, position }) => passed(gradients[user], slopes[user][position]);
    gradients[this.root] = 1;
    for (let node = this.root - 1; node >= 0; node--) {
      for (const use of this.uses[node]) gradients[node] += share(use);
    }
    return { values, slopes, gradients, share };
  }

  isCrossEntropy(node) {
    const form = this.form(node);
    return form.builtIn && form.name === "cross_entropy";
  }

  /** A cross-entropy's p for class i. Its local derivative for that class's target is −log p. */
  probability(pass, loss, i) {
    const classes = this.inputs(loss).length / 2;
    return Math.exp(-pass.slopes[loss][classes + i]);
  }
}
