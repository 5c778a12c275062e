// The kinds of axis, and their spans.
import { extent } from "./format.js";
import { areAlike } from "./statistics.js";

/** With some room around the values. @param {Iterable<number | null>} values @returns {Span} */
export function spanAround(values) {
  const [min, max] = extent(values) ?? [0, 0];
  const isFlat = areAlike(min, max);
  const room = isFlat ? Math.abs(max) / 10 || 1 : (max - min) / 14;
  return [min - room, max + room];
}

/** @param {Iterable<number | null>} values @returns {Span} */
export function spanFromZero(values, headroom = 1.08) {
  const [min, max] = extent(values) ?? [0, 0];
  return [Math.min(min, 0) * headroom, max > 0 ? max * headroom : Number(min === 0)];
}

/** Names at 0, 1, 2 and so on. @param {string} label @param {string[]} texts @returns {Axis} */
export function namedAxis(label, texts) {
  return { label, span: () => [-0.5, texts.length - 0.5], names: texts.map((text, at) => ({ at, text })) };
}

/** The first name is at the top: row r is at -r. @param {string[]} texts @returns {Axis} */
export function rowAxis(texts) {
  return { label: "", span: () => [0.5 - texts.length, 0.5], names: texts.map((text, row) => ({ at: -row, text })) };
}

/** @param {Span} span_s @param {boolean} isDate @returns {Axis} */
export function timeAxis(span_s, isDate) {
  return { label: isDate ? "Date and time (UTC)" : "Time from the start", unit: "s", isDate, span: () => span_s };
}
