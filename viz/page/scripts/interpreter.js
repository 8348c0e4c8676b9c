// Carries out the listings of listings.py. These primitives are all the mathematics that it knows.

const PRIMITIVES = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  negative: (x) => -x,
  power: (x, p) => (Math.abs(x) === 1 && Math.abs(p) === Infinity ? 1 : x ** p), // as in C
  exp: Math.exp,
  log: Math.log,
  log1p: Math.log1p,
  sqrt: Math.sqrt,
  sin: Math.sin,
  cos: Math.cos,
  tanh: Math.tanh,
  absolute: Math.abs,
  sign: Math.sign,
  floor: Math.floor,
  maximum: Math.max,
  minimum: Math.min,
  less: (a, b) => Number(a < b),
  less_equal: (a, b) => Number(a <= b),
  equal: (a, b) => Number(a === b),
  where: (condition, a, b) => (condition === 0 ? b : a),
};

/**
 * The listing's results. `onTrouble(name, operands)` hears of each result that is not finite.
 * @param {Function} [onTrouble]
 */
export function run(listing, inputs, onTrouble) {
  const registers = [...inputs, ...listing.constants.map(Number)];
  for (const [name, ...reads] of listing.instructions) {
    const operands = reads.map((register) => registers[register]);
    const result = PRIMITIVES[name](...operands);
    const isSquare = name === "multiply" && reads[0] === reads[1]; // as a tape writes x ** 2
    if (!Number.isFinite(result)) onTrouble?.(isSquare ? "power" : name, operands);
    registers.push(result);
  }
  return listing.results.map((register) => registers[register]);
}
