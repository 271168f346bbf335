// Values in base units, as people read them.
const digits = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 });
const SCALES = {
  seconds: [[1, " s"], [1e-3, " ms"], [1e-6, " µs"]],
  bytes: [[2 ** 40, " TiB"], [2 ** 30, " GiB"], [2 ** 20, " MiB"], [2 ** 10, " KiB"], [1, " B"]],
  per_second: [[1e6, "M/s"], [1e3, "k/s"], [1, "/s"]],
  ratio: [[0.01, "%"]],
  cores: [[1, " cores"]],
};

/** The divisor and the suffix that suit values up to `largest`. */
export function scaleFor(unit, largest) {
  const scales = SCALES[unit] ?? [[1, ""]];
  return scales.find(([size]) => (largest || 1) >= size) ?? scales.at(-1);
}

export function format(value, unit) {
  const [size, suffix] = scaleFor(unit, value);
  return digits.format(value / size) + suffix;
}
