// Equations that hold as printed, by the method of text/equations.py.
import { isCheckable, number, valueOf, withLeavesChanged } from "./formulas.js";
import { DIGITS, asShown } from "./numbers.js";

export const SURE_DIGITS = 15;
const ALL_DIGITS = 17;

/**
 * The sides of stated = working = result. Each side of the working gets the digits that it needs
 * to come within 1 of the result's last digit, and is left out if no digits do.
 */
export function worked(stated, working, result, functions = {}) {
  const checked = working.map((side) => withEnoughDigits(side, asShown(result), functions));
  return [...stated, ...checked.filter(Boolean), number(result)];
}

function withEnoughDigits(side, target, functions) {
  if (!isCheckable(side, functions)) return side;
  for (let digits = DIGITS; digits <= ALL_DIGITS; digits++) {
    const longer = withLeavesChanged(side, (leaf) => lengthened(leaf, digits));
    if (isClose(valueOf(longer, functions), target)) return longer;
  }
  return null;
}

/** An exact number stays as it is: to 17 digits, 0.1 would be 0.10000000000000001. */
function lengthened(leaf, digits) {
  const x = leaf.number;
  if (x === undefined || leaf.digits || asShown(x) === x) return leaf;
  const isSure = asShown(x, SURE_DIGITS) === x;
  return { number: x, digits: isSure ? Math.min(digits, SURE_DIGITS) : digits };
}

function isClose(x, shown) {
  if (Number.isNaN(shown)) return Number.isNaN(x);
  if (x === shown) return true;
  if (shown === 0 || !Number.isFinite(shown)) return false;
  const lastDigit = 10 ** (Math.floor(Math.log10(Math.abs(shown))) - DIGITS + 1);
  const isShownToUnits = Math.abs(shown) < 1e7;
  return Math.abs(x - shown) < 0.99 * (isShownToUnits ? Math.min(lastDigit, 1) : lastDigit);
}
