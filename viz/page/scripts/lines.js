// What the page says at a step: the equations of teach/explanation.py, for any pass.
import { SURE_DIGITS, worked } from "./equations.js";
import { filled, minus, number, someOf, sumOf, times } from "./formulas.js";
import { Typesetter, equationOf } from "./mathml.js";
import { typeset } from "./numbers.js";
import { sumSoFar } from "./timeline.js";

export class Lines {
  constructor(graph, pass) {
    this.graph = graph;
    this.pass = pass;
    this.typesetter = new Typesetter(graph.data.notation);
  }

  /** A step's typeset sides, the number that they come to, and notes in markup. */
  at({ phase, node, use }) {
    if (phase === "Forward") return this.forward(node);
    const isLast = use === null || use === this.graph.uses[node].length - 1;
    const sides = isLast ? this.backward(node) : this.shareOf(this.graph.uses[node][use]);
    const notes = use === null ? [] : [...this.softmaxError(node, use), ...this.count(node, use)];
    return { sides: this.typesetter.sides(sides), result: sides[sides.length - 1].number, notes };
  }

  equation(sides) {
    return equationOf(this.typesetter.sides(sides));
  }

  // The leaves

  name(slot) {
    const value = this.pass.values[slot];
    return this.graph.isConstant(slot) ? number(value) : { ...this.graph.name(slot), value };
  }

  gradient(node) {
    return { of: this.name(this.graph.root), to: this.name(node), value: this.pass.gradients[node] };
  }

  /** ∂user/∂x, marked with its position if the name could mean more than this one edge. */
  local({ user, position }) {
    const inputs = this.graph.inputs(user);
    const x = inputs[position];
    const isShared = this.graph.uses[x].length > 1;
    const isAmbiguous = user === this.graph.root || inputs.indexOf(x) !== inputs.lastIndexOf(x);
    const through = isShared && isAmbiguous ? position + 1 : null;
    return { of: this.name(user), to: this.name(x), through, value: this.pass.slopes[user][position] };
  }

  /** The same local derivative, written out as far as the operation's wording allows. */
  slope(use) {
    const { user, position } = use;
    const formula = this.graph.form(user).slopes[position];
    const inputsAndResult = [...this.graph.inputs(user), user];
    if (formula) return filled(formula, (i) => this.name(inputsAndResult[i]));
    return user === this.graph.root ? number(this.pass.slopes[user][position]) : this.local(use);
  }

  // The equations

  forward(node) {
    const { graph, pass } = this;
    const form = graph.form(node);
    const inputs = graph.inputs(node);
    const result = pass.values[node];
    if (!form.rules) return { sides: graph.data.operations[node].line, result, notes: [] };
    // The listing of a user's operation has its constants fixed, so they cannot be rounded.
    const isFixed = (i) => !form.builtIn && graph.isConstant(inputs[i]);
    const numberAt = (i) => ({ number: pass.values[inputs[i]], digits: isFixed(i) ? SURE_DIGITS : undefined });
    const inNames = filled(form.formula, (i) => (isFixed(i) ? numberAt(i) : this.name(inputs[i])));
    const functions = inNames.call ? { [inNames.call]: form.rules.forward } : {};
    const sides = worked([this.name(node)], [inNames, filled(form.formula, numberAt)], result, functions);
    return { sides: this.typesetter.sides(sides), result, notes: [] };
  }

  backward(node) {
    const { graph } = this;
    const uses = graph.uses[node];
    const stated = [this.gradient(node)];
    const sum = (term) => sumOf(someOf(graph.data.notation, uses, term));
    // The chain rule in symbols would mislead if a user is the root, or takes this node twice.
    const users = new Set(uses.map((use) => use.user));
    if (uses.length && !users.has(graph.root) && users.size === uses.length) {
      stated.push(sum((use) => this.chainRule(use)));
    }
    const working = uses.length ? [sum((use) => this.writtenOut(use)), sum((use) => this.inNumbers(use))] : [];
    return worked(stated, working, this.pass.gradients[node], graph.data.functions);
  }

  /** What one use of several passes back. The others are still to come. */
  shareOf(use) {
    const working = [this.writtenOut(use), this.inNumbers(use)];
    return worked([this.chainRule(use)], working, this.pass.share(use), this.graph.data.functions);
  }

  chainRule(use) {
    return times(this.gradient(use.user), this.local(use));
  }

  writtenOut(use) {
    return times(this.gradient(use.user), this.slope(use));
  }

  inNumbers({ user, position }) {
    return times(number(this.pass.gradients[user]), number(this.pass.slopes[user][position]));
  }

  // The notes

  count(node, use) {
    const uses = this.graph.uses[node];
    if (uses.length === 1) return [];
    const user = `<math>${this.graph.name(uses[use].user).markup}</math>`;
    const share = typeset(this.pass.share(uses[use]));
    const sum = typeset(sumSoFar(this.graph, this.pass, node, use + 1));
    const ending = use + 1 < uses.length ? "so far" : "in all";
    return [`Use ${use + 1} of ${uses.length}: ${user} passes back ${share}, which makes ${sum} ${ending}.`];
  }

  /** At a logit, the local derivative in the lecture's words: p − y. */
  softmaxError(node, use) {
    const { graph, pass } = this;
    const { user, position } = graph.uses[node][use];
    const inputs = graph.inputs(user);
    const classes = inputs.length / 2;
    if (!graph.isCrossEntropy(user) || position >= classes) return [];
    const p = graph.probability(pass, user, position);
    const y = pass.values[inputs[classes + position]];
    const entry = (letter) => ({ markup: `<msub><mi>${letter}</mi><mn>${position + 1}</mn></msub>` });
    const stated = [minus(entry("p"), entry("y"))];
    const sides = worked(stated, [minus(number(p), number(y))], pass.slopes[user][position]);
    return [`With p the softmax of the logits: ${this.equation(sides)}`];
  }
}
