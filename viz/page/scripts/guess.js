// Guess first: the reader types a step's number before it is shown.
import { byId } from "./dom.js";
import { equationOf } from "./mathml.js";
import { parsed, typeset } from "./numbers.js";

/** Right to within 1%, or rightly rounded to two or more significant digits. */
export function isRight(text, answer) {
  const guess = parsed(text);
  if (guess === answer) return true;
  if (!Number.isFinite(answer)) return false;
  const error = Math.abs(guess - answer);
  const decimals = /^[-−]?\d*\.(\d+)$/.exec(text.trim())?.[1].length;
  const figures = text.replace(/\D/g, "").replace(/^0+/, "").length;
  const isRounded = decimals !== undefined && figures >= 2 && error <= 0.5 * 10 ** -decimals;
  return isRounded || error <= 0.01 * Math.abs(answer);
}

/** An equation with a question mark for its result, also where an earlier side is that number. */
export function asQuestion(sides) {
  const result = sides[sides.length - 1];
  return equationOf([...sides.filter((side) => side !== result), "<mi>?</mi>"]);
}

export class Quiz {
  constructor() {
    this.isOn = false;
    this.right = this.asked = 0;
  }

  toggle() {
    this.isOn = !this.isOn;
    this.right = this.asked = 0;
    byId("guess-first").setAttribute("aria-pressed", this.isOn);
  }

  /** Clear the last answer, and show or hide the field for the next. */
  prepare(isAsking) {
    const hadFocus = byId("question").contains(document.activeElement);
    byId("verdict").textContent = byId("guess").value = "";
    byId("question").hidden = !isAsking;
    if (isAsking) byId("guess").focus({ preventScroll: true });
    else if (hadFocus) byId("next").focus(); // so that Enter goes on
  }

  /** The verdict on what has been typed, or null if that is no number. */
  judge(answer) {
    const text = byId("guess").value;
    if (Number.isNaN(parsed(text))) return null;
    const isCorrect = isRight(text, answer);
    this.asked += 1;
    if (isCorrect) this.right += 1;
    const words = isCorrect ? "✓ Right." : `✗ You said ${text.trim()}, but it is ${typeset(answer)}.`;
    return { isCorrect, words: `${words} ${this.right} of ${this.asked} so far.` };
  }

  announce({ isCorrect, words }) {
    byId("verdict").textContent = words;
    byId("verdict").classList.toggle("right", isCorrect);
  }
}
