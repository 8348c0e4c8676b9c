// Typesets a formula, with the brackets and signs of text/precedence.py and text/styles.py.
// Names arrive as markup that Python has escaped, so a label can only ever be text.
import { written } from "./numbers.js";

const BREAK = "\n"; // marks where a line may break, which a browser never does inside a <math>
const PARTIAL = '<mo rspace="0" lspace="0">∂</mo>';

const row = (markup) => `<mrow>${markup.replaceAll(BREAK, "")}</mrow>`;
const fraction = (above, below) => `<mfrac>${row(above)}${row(below)}</mfrac>`;

function sign(text, form) {
  const shown = text.trim().replace("-", "−").replace(">", "&gt;");
  return shown && `<mo form="${form}" stretchy="false">${shown}</mo>`;
}

function between(text) {
  const markup = sign(text, "infix");
  return text.startsWith(",") ? markup + BREAK : BREAK + markup;
}

function bracketed(markup) {
  if (markup.includes("<mfrac>") && markup.includes(BREAK)) {
    // These may end up on different lines, so they cannot stretch to fit what is between them.
    const tall = (bracket, form) => `<mo form="${form}" minsize="2.2em">${bracket}</mo>`;
    return BREAK + tall("(", "prefix") + markup + tall(")", "postfix");
  }
  if (markup.includes("<mfrac>")) return row(`<mo>(</mo>${markup}<mo>)</mo>`);
  const whole = sign("(", "prefix") + markup + sign(")", "postfix");
  return markup.split(BREAK).length > 2 ? whole : whole.replace(BREAK, ""); // (1 − y) stays together
}

function numeral({ number, digits }) {
  const text = written(number, digits).replaceAll("-", "−");
  const [mantissa, exponent] = text.replace("inf", "∞").replace("nan", "NaN").split("e");
  if (!exponent) return `<mn>${mantissa}</mn>`;
  return row(`<mn>${mantissa}</mn><mo>×</mo><msup><mn>10</mn><mn>${exponent}</mn></msup>`);
}

/** Sides that are typeset already, joined by = signs. One that repeats the last is left out. */
export function equationOf(sides) {
  const distinct = sides.filter((side, i) => side !== sides[i - 1]);
  const pieces = (side) => side.split(BREAK).map((piece) => `<math>${piece}</math>`);
  const signed = distinct.map((side, i) => (i === 0 ? side : sign("=", "infix") + side));
  return signed.map((side) => `<span class="side">${pieces(side).join("<wbr>")}</span>`).join("<wbr>");
}

export class Typesetter {
  constructor(notation) {
    this.notation = notation;
    this.bindings = notation.bindings;
  }

  sides(formulas) {
    return formulas.map((formula) => this.write(formula));
  }

  write(formula) {
    if ("number" in formula) return numeral(formula);
    if ("omitted" in formula) return `<mtext>… ${formula.omitted.toLocaleString("en")} more …</mtext>`;
    if (formula.of) return this.derivative(formula);
    if (formula.operator) return this.operation(formula);
    if (!formula.call) return formula.markup;
    return formula.markup + bracketed(this.sides(formula.parts).join(between(",")));
  }

  operation({ operator, parts }) {
    const [a, b] = parts;
    if (operator === "divide") return fraction(this.write(a), this.write(b));
    if (operator === "power") {
      return `<msup>${row(this.operand(a, this.bindings.ATOM))}${row(this.write(b))}</msup>`;
    }
    const { first, others } = this.notation.syntax[operator];
    const { before, between: middle, after } = this.notation.signs[operator];
    const operands = parts.map((part, i) => this.operand(part, i === 0 ? first : others));
    const isShortProduct = operator === "times" && parts.length === 2;
    const joined = operands.join(isShortProduct ? sign(middle, "infix") : between(middle));
    return sign(before, "prefix") + joined + sign(after, "postfix");
  }

  derivative({ of, to, through }) {
    const variable = (name) => PARTIAL + this.operand(name, this.bindings.RAISED);
    const markup = fraction(variable(of), variable(to));
    return through ? `<msub>${bracketed(markup)}<mn>${through}</mn></msub>` : markup;
  }

  /** A part of a formula, in brackets if it binds less tightly than `least`. */
  operand(formula, least) {
    const markup = this.write(formula);
    return this.binding(formula) < least ? bracketed(markup) : markup;
  }

  binding(formula) {
    const { LOOSE, QUOTIENT, DERIVATIVE, RAISED, ATOM } = this.bindings;
    if (formula.number < 0) return LOOSE;
    if ("number" in formula) return written(formula.number, formula.digits).includes("e") ? QUOTIENT : ATOM;
    if (formula.operator === "divide") return RAISED;
    if (formula.operator) return this.notation.syntax[formula.operator].binding;
    return formula.of ? DERIVATIVE : (formula.binding ?? ATOM);
  }
}
