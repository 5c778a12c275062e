// Numbers, units and dates for people.
import { el } from "./dom.js";

/** For each unit: its multiples, as the least value that gets one, its size and its name.
 * @type {Record<string, [from: number, size: number, name: string][]>} */
const multiples = {
  s: [
    [0, 1, "s"],
    [180, 60, "min"],
    [7200, 3600, "h"],
    [259200, 86400, "days"],
  ],
  days: [
    [0, 1 / 86400, "s"],
    [180 / 86400, 1 / 1440, "min"],
    [1 / 12, 1 / 24, "h"],
    [3, 1, "days"],
  ],
  share: [[0, 0.01, "%"]],
  kW: thousands(1e-3, "W", "kW", "MW", "GW"),
  kWh: thousands(1e-3, "Wh", "kWh", "MWh", "GWh", "TWh"),
  "kg CO2": thousands(1e-3, "g CO₂", "kg CO₂", "t CO₂", "kt CO₂"),
  "g CO2": thousands(1, "g CO₂", "kg CO₂", "t CO₂", "kt CO₂"),
  J: thousands(1, "J", "kJ", "MJ", "GJ", "TJ", "PJ"),
  "J/year": thousands(1, "J/year", "kJ/year", "MJ/year", "GJ/year", "TJ/year"),
};

/** @param {number} first @param {string[]} names @returns {[number, number, string][]} */
function thousands(first, ...names) {
  return names.map((name, step) => [first * 1000 ** step, first * 1000 ** step, name]);
}

/** The multiple of a unit that suits a value. @param {string} unit @param {number} value */
export function unitFor(unit, value) {
  const ladder = Object.hasOwn(multiples, unit) ? multiples[unit] : [];
  const reached = ladder.filter(([from]) => from <= (Math.abs(value) || 1));
  const [, size, name] = reached.at(-1) ?? ladder[0] ?? [0, 1, unit];
  return { size, name };
}

/** @type {Intl.NumberFormat[]} */
const formatsByDecimals = [];

/** @param {number} value @param {number} decimals */
export function fixed(value, decimals) {
  if (Math.abs(value) >= 1e15 || decimals > 9) return value === 0 ? "0" : value.toExponential(2).replace("-", "−");
  formatsByDecimals[decimals] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return formatsByDecimals[decimals]
    .format(value)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** The decimals that give a value so many significant digits. @param {number} value @param {number} digits */
export function decimalsFor(value, digits = 3) {
  return value === 0 ? 0 : Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value))));
}

/** @param {number} value */
export function readable(value) {
  return fixed(value, Number.isInteger(value) ? 0 : decimalsFor(value));
}

/** @param {number | null} value @param {string} unit @param {number} [scale] The value whose multiple of the unit to use. */
export function quantity(value, unit, scale) {
  if (value === null) return "unknown";
  const { size, name } = unitFor(unit, scale ?? value);
  return `${readable(value / size)}${name === "%" || !name ? "" : "\u00a0"}${name.replaceAll(" ", "\u00a0")}`;
}

/** With its unit apart, and every digit in its title. @param {number | null} value @param {string} unit @param {number} [scale] */
export function quantityElement(value, unit, scale) {
  if (value === null) return el("span", { class: "unknown" }, "unknown");
  const { size, name } = unitFor(unit, scale ?? value);
  const title = `${value} ${unit === "share" ? "" : unit}`.trim();
  return el(
    "data",
    { value, title },
    readable(value / size),
    name && el("small", {}, name === "%" ? name : ` ${name}`),
  );
}

/** "+4.2%". @param {number} percent */
export function changeText(percent) {
  const size = Math.abs(percent);
  if (size < 0.005) return percent === 0 ? "0%" : "≈0%";
  return `${percent > 0 ? "+" : "−"}${fixed(size, size < 0.995 ? 2 : size < 99.95 ? 1 : 0)}%`;
}

/** @param {number} count @param {string} noun */
export function countOf(count, noun) {
  return `${fixed(count, 0)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Long names mostly differ at their ends, so it is the middle that goes. @param {string} text @param {number} most */
export function clipped(text, most) {
  if (text.length <= most) return text;
  const letters = [...text];
  const kept = (most - 1) >> 1;
  return letters.length <= most ? text : `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
}

/** A sentence of a phrase. @param {string} text */
export function sentence(text) {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

const monthNames = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** In UTC. @param {number} time_s */
export function dateParts(time_s) {
  const date = new Date(Math.round(time_s * 1000));
  const iso = date.toISOString();
  return {
    iso: iso.replace(".000", ""),
    day: `${date.getUTCDate()} ${monthNames[date.getUTCMonth()]}`,
    year: String(date.getUTCFullYear()),
    minute: iso.slice(-13, -8),
    second: iso.slice(-13, -5),
    millisecond: iso.slice(-13, -1),
  };
}

/** Traces without dates count from 0, which is no day in 1970. @param {Span} span_s */
export function hasRealDates([from_s, to_s]) {
  return from_s > 1e8 && to_s < 2.5e11;
}

/** @param {number} time_s @param {boolean} isDate */
export function moment(time_s, isDate) {
  if (!isDate) return `${quantity(time_s, "s")} from the start`;
  const { day, year, minute, second } = dateParts(time_s);
  return `${day} ${year}, ${time_s % 60 === 0 ? minute : second} UTC`;
}

/** Of the values that are neither null nor NaN. @param {Iterable<number | null>} values @returns {Span | null} */
export function extent(values) {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) {
    if (value === null) continue;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return min <= max ? [min, max] : null;
}

/** 0 to count - 1. @param {number} count */
export function indices(count) {
  return Array.from({ length: count }, (_, index) => index);
}
