// One operation on numbers, with the refusals of Op.evaluate in operation.py.
import { run } from "./interpreter.js";
import { general } from "./numbers.js";

/** These numbers cannot be used. The message is for the reader. */
export class Refusal extends Error {}

// Where Python raises an error and JavaScript quietly gives infinity or NaN.
const OVERFLOWS = ["exp", "power"];
const FAILS = ["divide", "log", "log1p", "sqrt", "sin", "cos"];
const MOST_SHOWN = 8; // inputs, in a message

/** The result and the local derivatives. */
export function evaluate(form, numbers) {
  const y = form.builtIn && numbers.some(Number.isNaN) ? NaN : forward(form, numbers);
  return { y, slopes: run(form.rules.slopes, [...numbers, y]) };
}

function forward(form, numbers) {
  const { holds, forward: listing } = form.rules;
  if (holds && !run(holds, numbers)[0]) throw outsideDomain(form, numbers);
  let overflows = false;
  let fails = false;
  const [y] = run(listing, numbers, (name, operands) => {
    const fromFinite = operands.every(Number.isFinite);
    overflows ||= fromFinite && OVERFLOWS.includes(name);
    fails ||= FAILS.includes(name) && isUndefined(name, operands);
  });
  if (Number.isFinite(y)) return y;
  if (form.builtIn && overflows) {
    throw new Refusal(`${call(form, numbers)} is too large for a float: ${form.name} overflows.`);
  }
  // A user's operation has to give a finite result for finite inputs.
  const isRefused = form.builtIn ? fails : numbers.every(Number.isFinite);
  if (isRefused) throw outsideDomain(form, numbers);
  return y;
}

function isUndefined(name, [x, divisor]) {
  if (name === "divide") return divisor === 0;
  return name === "sin" || name === "cos" || x <= 0;
}

function outsideDomain(form, numbers) {
  const { domain } = form.rules;
  const why = domain ? `real value: ${form.name} needs ${domain.needs}` : "finite real value";
  return new Refusal(`${call(form, numbers)} has no ${why}.`);
}

/** As a message writes it, such as log(-3) or (-8) ** 0.5. */
function call(form, numbers) {
  const shown = numbers.slice(0, MOST_SHOWN).map((x) => general(x, 15).replace(/e-(\d)$/, "e-0$1"));
  const written = form.rules.domain?.written;
  if (!written) return `${form.name}(${shown.join(", ")}${numbers.length > MOST_SHOWN ? ", …" : ""})`;
  const isBesideASign = written.startsWith("{");
  const operands = shown.map((x, i) => (numbers[i] < 0 && isBesideASign ? `(${x})` : x));
  return written.replaceAll("{}", () => operands.shift());
}
