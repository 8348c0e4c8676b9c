// Formulas as the trees of text/formulas.py: how to build one, and what a reader makes of it.
import { run } from "./interpreter.js";
import { asShown } from "./numbers.js";

export const number = (x) => ({ number: x });
export const times = (...parts) => ({ operator: "times", parts });
export const minus = (...parts) => ({ operator: "minus", parts });
export const sumOf = (parts) => (parts.length > 1 ? { operator: "plus", parts } : parts[0]);
export const productOf = (parts) => (parts.length > 1 ? times(...parts) : parts[0]);

/** The same tree, with `change(leaf)` in the place of each leaf. */
export function withLeavesChanged(formula, change) {
  if (!formula.parts) return change(formula);
  return { ...formula, parts: formula.parts.map((part) => withLeavesChanged(part, change)) };
}

/** A form's formula, with `leafAt(position)` in the place of each placeholder. */
export function filled(formula, leafAt) {
  return withLeavesChanged(formula, (leaf) => ("position" in leaf ? leafAt(leaf.position) : leaf));
}

/** A term for each item. Of many, only the first and last are built, around a count. */
export function someOf(notation, items, term) {
  const { most, first, last } = notation.terms;
  if (items.length <= most) return items.map(term);
  const leftOut = { omitted: items.length - first - last };
  return [...items.slice(0, first).map(term), leftOut, ...items.slice(-last).map(term)];
}

/** Whether it can be worked out: no term is left out, and each function has a listing. */
export function isCheckable(formula, functions) {
  if ("omitted" in formula || (formula.call && !Object.hasOwn(functions, formula.call))) return false;
  return (formula.parts ?? []).every((part) => isCheckable(part, functions));
}

const BETWEEN = {
  plus: (a, b) => a + b,
  minus: (a, b) => a - b,
  times: (a, b) => a * b,
  divide: (a, b) => a / b,
  power: (a, b) => a ** b,
  is_above: (a, b) => Number(a > b),
  is_at_least: (a, b) => Number(a >= b),
  is_equal: (a, b) => Number(a === b),
};

/** Work a formula out from its numbers as they are shown. */
export function valueOf(formula, functions) {
  if ("number" in formula) return asShown(formula.number, formula.digits);
  if (!formula.parts) return formula.value;
  const parts = formula.parts.map((part) => valueOf(part, functions));
  if (formula.call) return run(functions[formula.call], parts.flat())[0];
  if (formula.operator === "list") return parts;
  return formula.operator === "negate" ? -parts[0] : parts.reduce(BETWEEN[formula.operator]);
}
