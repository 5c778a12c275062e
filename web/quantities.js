// Reads a number with a unit, such as "3h" or "2.5 MWh", with the spellings that rackcast's input files allow.

/** @typedef {Record<string, number>} Sizes Each key holds names in lower case, between blanks. */

/** @type {Sizes} */
const decimalPrefixes = { "": 1, "k kilo": 1e3, "m mega": 1e6, "g giga": 1e9 };
const sizePrefixes = {
  ...decimalPrefixes,
  "t tera": 1e12,
  "ki kibi": 2 ** 10,
  "mi mebi": 2 ** 20,
  "gi gibi": 2 ** 30,
  "ti tebi": 2 ** 40,
};
const bytes = { "byte bytes": 8, "b bit bits": 1 };
const perSecond = { "ps psec psecond pers persec persecond /s /sec /second": 1 };
const times = {
  "ns nanos nanosec nanosecond": 1e-9,
  "micros microsec microsecond": 1e-6,
  "ms millis millisec millisecond": 1e-3,
  "s sec second": 1,
  "m min minute": 60,
  "h hour": 3600,
  "d day": 86400,
};

/** Every name that is made of one name of each part, and its size. @param {Sizes[]} parts */
function unitsOf(...parts) {
  /** @type {[string, number][]} */
  let units = [["", 1]];
  for (const part of parts) {
    const endings = Object.entries(part).flatMap(([names, size]) => names.split(" ").map((name) => ({ name, size })));
    units = units.flatMap(([start, factor]) =>
      endings.map(({ name, size }) => /** @type {[string, number]} */ ([start + name, factor * size])),
    );
  }
  // "ms" is milliseconds, not the plural of "m": of two equal names, the first counts.
  return new Map(units.reverse());
}

const timeUnits = unitsOf(times, { " s": 1 });
const dimensions = [
  timeUnits,
  unitsOf(decimalPrefixes, { "w watt watts": 1 }),
  unitsOf(decimalPrefixes, { "j joule joules": 1, wh: 3600 }),
  unitsOf(decimalPrefixes, { "hz hertz": 1 }),
  unitsOf(sizePrefixes, bytes),
  unitsOf(sizePrefixes, bytes, perSecond),
  unitsOf({ g: 1, kg: 1e3, t: 1e6 }, { " co2 co₂": 1 }),
  unitsOf({ "%": 0.01, share: 1 }),
];

/** A capital B is a byte, and a small one a bit. @param {string} unit */
function plainName(unit) {
  return unit
    .replace(/\s/g, "")
    .replace(/B(?=$|[p/])/, "byte")
    .toLowerCase();
}

const numberAndUnit = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(.*)$/i;
const isoDuration = /^P(?=.*\d)(?:([\d.]+)W)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$/i;

/** The amount in `unit`, in which a bare number is read. NaN if the text is no such amount. @param {string} text @param {string} unit */
export function amountOf(text, unit) {
  const [, number, written] = text.trim().match(numberAndUnit) ?? [];
  if (written === "") return Number(number);
  const units = dimensions.find((names) => names.has(plainName(unit)));
  const parts = units === timeUnits ? text.trim().match(isoDuration) : null;
  const amount = parts
    ? [604800, 86400, 3600, 60, 1].reduce((sum, size, part) => sum + size * Number(parts[part + 1] ?? 0), 0)
    : Number(number) * (units?.get(plainName(written ?? "")) ?? NaN);
  // Rounding makes "2.1 GHz" exactly 2100 MHz.
  return Number((amount / (units?.get(plainName(unit)) ?? NaN)).toPrecision(15));
}
