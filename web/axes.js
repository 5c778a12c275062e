// The spans, ticks and labels of axes.
import { chartFont } from "./brush.js";
import { clipped, dateParts, decimalsFor, extent, fixed, unitFor } from "./format.js";

/** With some room around the values. @param {Iterable<number | null>} values @returns {Span} */
export function spanAround(values) {
  const [min, max] = extent(values) ?? [0, 0];
  const isFlat = max - min <= 1e-9 * Math.abs(max);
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

/** @param {Axis} axis @param {Span} span @param {number} most */
function numberTicks(axis, [min, max], most) {
  const { size, name } = unitFor(axis.unit ?? "", Math.max(-min, max));
  const least = Math.max((max - min) / size / Math.max(most, 2), axis.isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(min / size / step);
  const ticks = Array.from({ length: Math.floor(max / size / step) - first + 1 }, (_, index) => (first + index) * step);
  return {
    label: name ? `${axis.label} (${name})` : axis.label,
    splits: ticks.map((tick) => tick * size),
    texts: ticks.map((tick) => fixed(tick, decimalsFor(step * 1.001, 1))),
  };
}

/** @param {Axis} axis @param {Span} span @param {number} most @param {number} letters */
function nameTicks(axis, [min, max], most, letters) {
  const inView = (axis.names ?? []).filter(({ at }) => at >= min && at <= max);
  const kept = inView.filter((_, index) => index % Math.ceil(inView.length / Math.max(most, 1)) === 0);
  return { label: axis.label, splits: kept.map(({ at }) => at), texts: kept.map(({ text }) => clipped(text, letters)) };
}

/** @type {CanvasRenderingContext2D | null} */
let textRuler = null;

/** @param {string[]} texts */
function widestText(texts) {
  textRuler ??= /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  const ruler = textRuler;
  ruler.font = chartFont(12);
  return Math.max(0, ...texts.map((text) => ruler.measureText(text).width));
}

/** The second line says the day or the year, where that changes. @param {number[]} times_s @param {number} step_s */
function dateTexts(times_s, step_s) {
  let before = "";
  return times_s.map((time_s) => {
    const { day, year, minute, second, millisecond } = dateParts(time_s);
    const clock = step_s >= 60 ? minute : step_s >= 1 ? second : millisecond;
    const [fine, coarse] = step_s >= 86400 ? [day, year] : [clock, before ? day : `${day} ${year}`];
    const isNew = !before.startsWith(coarse);
    before = coarse;
    return isNew ? `${fine}\n${coarse}` : fine;
  });
}

/**
 * @param {Axis} axis
 * @param {Span} span
 * @param {"x" | "y" | "right"} side
 * @param {{width: number, height: number, scale: number, palette: Record<string, string>, margin?: number}} frame
 * @returns {uPlot.Axis}
 */
export function plotAxis(axis, span, side, { width, height, scale, palette, margin }) {
  const isAcross = side === "x";
  const letter = 7;
  const room = isAcross ? width - 110 : height - 50;
  const ticks = axis.names
    ? nameTicks(
        axis,
        span,
        room / (isAcross ? 24 : 15),
        Math.min(isAcross ? 20 : 34, Math.floor(((margin ?? width / 3) - (margin ? 28 : 0)) / letter)),
      )
    : numberTicks(axis, span, room / (isAcross ? 70 : 30));
  const longest = widestText(ticks.texts);
  const isTilted = isAcross && axis.names !== undefined && (longest + 4) * ticks.texts.length > room;
  const labelSize = axis.label ? 20 : 0;
  const depth = isAcross ? (isTilted ? 24 + 0.65 * longest : axis.isDate ? 42 : 28) : longest + 16;
  /** @type {uPlot.Axis} */
  const common = {
    scale: side,
    side: isAcross ? 2 : side === "y" ? 3 : 1,
    stroke: palette.muted,
    font: chartFont(12 * scale),
    labelFont: chartFont(12 * scale, 600),
    labelSize: labelSize * scale,
    size: Math.round(margin ? margin - labelSize : depth) * scale,
    gap: 3 * scale,
    lineGap: 1.3,
    grid: { show: side !== "right" && !axis.names, stroke: palette.grid, width: scale },
    ticks: { stroke: palette.grid, width: scale, size: 5 * scale },
  };
  if (axis.isDate) {
    return {
      ...common,
      label: axis.label,
      space: 72 * scale,
      values: (_, times_s, _axis, _room, step_s) => dateTexts(times_s, step_s),
    };
  }
  return {
    ...common,
    label: ticks.label || undefined,
    // The ticks are given, but uPlot draws none unless it finds a step of its own that fits.
    space: 0,
    incrs: [10],
    rotate: isTilted ? 40 : 0,
    splits: () => ticks.splits,
    values: () => ticks.texts,
  };
}
