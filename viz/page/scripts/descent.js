// One step of gradient descent, by SGD's own instructions, and the lines that show it.
import { worked } from "./equations.js";
import { minus, number, times } from "./formulas.js";
import { run } from "./interpreter.js";
import { written } from "./numbers.js";
import { Refusal } from "./operation.js";

/** The pass after a step. It throws a Refusal if that would leave the finite numbers. */
export function descend(graph, pass, learners, rate) {
  const numbers = [...pass.values];
  const refusal = (why) => new Refusal(`This step was not taken: ${why}`);
  for (const w of learners) {
    [numbers[w]] = run(graph.data.descent, [pass.values[w], pass.gradients[w], rate]);
    if (!Number.isFinite(numbers[w])) {
      throw refusal(`${graph.name(w).text} has the gradient ${written(pass.gradients[w])}.`);
    }
  }
  const after = graph.pass(numbers);
  if (Number.isFinite(after.values[graph.root])) return after;
  const loss = written(after.values[graph.root]);
  throw refusal(`the loss would be ${loss}. The likely cause is too high a learning rate (${rate}).`);
}

/** w ← w − η · ∂L/∂w, in MathML. */
export function ruleInSymbols(lines) {
  const [w, eta] = ["w", "η"].map((letter) => ({ markup: `<mi>${letter}</mi>` }));
  const gradient = { of: lines.name(lines.graph.root), to: w };
  return `${w.markup}<mo>←</mo>${lines.typesetter.write(minus(w, times(eta, gradient)))}`;
}

/** The same for one parameter, with the numbers of the pass that `lines` reads. */
export function ruleInNumbers(lines, w, rate, result) {
  const { values, gradients } = lines.pass;
  const update = minus(number(values[w]), times(number(rate), number(gradients[w])));
  const name = `<math>${lines.graph.name(w).markup}<mo form="infix">←</mo></math>`;
  return name + lines.equation(worked([], [update], result));
}
