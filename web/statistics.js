// Means, intervals and quartiles, as `rackcast compare` has them. NaN stands for an unknown value throughout.

/** The chance that Student's t lies within ±√freedom × tan(angle). It is a finite series in the angle's cosine.
 * @param {number} angle @param {number} freedom */
function chanceWithin(angle, freedom) {
  const isOdd = freedom % 2 === 1;
  let [sum, term] = [0, isOdd ? Math.cos(angle) : 1];
  for (let power = freedom % 2; power <= freedom - 2; power += 2) {
    sum += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
}

/** @type {number[]} */
const tByFreedom = [];

/** The t of a 95% interval, by bisection. @param {number} freedom */
function studentT(freedom) {
  if (tByFreedom[freedom]) return tByFreedom[freedom];
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 52; ++step) {
    const middle = (low + high) / 2;
    if (chanceWithin(middle, freedom) < 0.95) low = middle;
    else high = middle;
  }
  tByFreedom[freedom] = Math.sqrt(freedom) * Math.tan(low);
  return tByFreedom[freedom];
}

/**
 * The mean of the known values of each group, and half the width of its 95% interval.
 * @param {Float64Array} values @param {number} size Of a group.
 */
export function pooled(values, size) {
  const margins = new Float64Array(values.length / size).fill(NaN);
  if (size === 1) return { means: values, margins };
  const means = margins.map((_, group) => {
    const known = values.subarray(group * size, (group + 1) * size).filter((value) => !Number.isNaN(value));
    const isConstant = known.every((value) => value === known[0]);
    const mean = isConstant ? (known[0] ?? NaN) : known.reduce((sum, value) => sum + value, 0) / known.length;
    const squares = known.reduce((sum, value) => sum + (value - mean) ** 2, 0);
    if (known.length > 1)
      margins[group] = studentT(known.length - 1) * Math.sqrt(squares / (known.length - 1) / known.length);
    return mean;
  });
  return { means, margins };
}

/** Whether two figures differ by no more than the rounding of their sums. @param {number} figure @param {number} other */
export function areAlike(figure, other) {
  return Math.abs(figure - other) <= 1e-9 * Math.abs(other);
}

/** The lowest value, the three quartiles by linear interpolation, and the highest. @param {number[]} values */
export function quartiles(values) {
  const sorted = Float64Array.from(values).sort();
  return [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const place = share * (sorted.length - 1);
    const below = sorted[Math.floor(place)];
    return below + (place % 1) * (sorted[Math.ceil(place)] - below);
  });
}

/** @param {number} value */
export function orNull(value) {
  return Number.isNaN(value) ? null : value;
}
