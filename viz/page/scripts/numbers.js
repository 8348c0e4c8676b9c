// Numbers as text, written as text/notation.py writes them, and read back.

export const DIGITS = 4;

/** Python's format "g". */
export function general(x, digits) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : x > 0 ? "inf" : "-inf";
  const [mantissa, power] = rounded(x, digits).split("e");
  const exponent = Number(power);
  const figures = mantissa.replace(/\D/g, "").replace(/0+$/, "") || "0";
  const sign = x < 0 ? "-" : "";
  if (exponent < -4 || exponent >= digits) return `${sign}${withPoint(figures, 1)}e${exponent}`;
  if (exponent < 0) return `${sign}0.${"0".repeat(-exponent - 1)}${figures}`;
  return sign + withPoint(figures.padEnd(exponent + 1, "0"), exponent + 1);
}

function withPoint(figures, before) {
  const after = figures.slice(before);
  return figures.slice(0, before) + (after && `.${after}`);
}

/** Python rounds an exact half to the even digit, where JavaScript rounds it up. */
function rounded(x, digits) {
  const [exact, exponent] = Math.abs(x).toExponential(60).split("e");
  const isEvenHalf = /^[02468]50*$/.test(exact.replace(".", "").slice(digits - 1));
  return isEvenHalf ? `${exact.slice(0, digits + 1)}e${exponent}` : x.toExponential(digits - 1);
}

/** x to so many significant digits, and a large one down to its units. */
export function written(x, digits = DIGITS) {
  const size = Math.abs(x);
  const isLarge = size >= 10 ** digits - 1 && size < 1e7;
  if (!isLarge) return general(x, digits);
  const isEvenHalf = size % 2 === 0.5; // which Python rounds down
  const whole = isEvenHalf ? Math.floor(size) : Math.round(size);
  return String(Math.sign(x) * whole);
}

/** With a true minus sign, for the picture and for sentences. */
export const typeset = (x, digits = DIGITS) => written(x, digits).replaceAll("-", "−");

/** The number that a reader sees. */
export const asShown = (x, digits = DIGITS) => (Number.isFinite(x) ? Number(written(x, digits)) : x);

/** What a reader has typed, such as −0.5, 1e-3 or 1/4. It is NaN if that is no number. */
export function parsed(text) {
  const parts = text.replaceAll("−", "-").replace("∞", "inf").split("/");
  const [above, below = 1] = parts.map((part) =>
    part.trim() ? Number(part.replace(/inf$/, "Infinity")) : NaN,
  );
  return parts.length > 2 ? NaN : above / below;
}
