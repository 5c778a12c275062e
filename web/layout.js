// Works out the ticks and labels of a chart's axes, and the room that they take. Sizes are in CSS pixels.
import { decimalsFor, fixed, unitFor } from "./format.js";
import { lineHeight, shortened, titleWeight, widestOf, wrapped } from "./labels.js";

/**
 * @typedef {object} AxisLayout
 * @property {number[]} splits Where the ticks are.
 * @property {string[][]} texts The lines of each tick.
 * @property {string[]} title Its lines.
 * @property {number} size Across the axis, with the title.
 * @property {boolean} [isTilted]
 */

export const tiltDegrees = 50;
const tilt = (tiltDegrees * Math.PI) / 180;
const longestTiltedName = 110;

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

/** Every name in view, or every nth if there is no room for all. @param {Axis} axis @param {Span} span @param {number} most */
function nameTicks(axis, [min, max], most) {
  const inView = (axis.names ?? []).filter(({ at }) => at >= min && at <= max);
  const kept = inView.filter((_, index) => index % Math.ceil(inView.length / Math.max(most, 1)) === 0);
  return { label: axis.label, splits: kept.map(({ at }) => at), texts: kept.map(({ text }) => text) };
}

/** @param {Axis} axis @param {Span} span @param {number} length @param {number} widest Of a name. @returns {AxisLayout} */
function verticalAxis(axis, span, length, widest) {
  const ticks = axis.names ? nameTicks(axis, span, axis.names.length) : numberTicks(axis, span, length / 30);
  const texts = ticks.texts.map((text) => (axis.names ? wrapped(text, widest) : [text]));
  const title = wrapped(ticks.label, length, titleWeight);
  const size = widestOf(texts.flat()) + 12 + (title.length > 0 ? title.length * lineHeight + 6 : 0);
  return { splits: ticks.splits, texts, title, size: Math.ceil(size) };
}

/** @param {Axis} axis @param {Span} span @param {number} length @returns {AxisLayout} */
function horizontalAxis(axis, span, length) {
  let ticks = axis.names ? nameTicks(axis, span, length / 20) : numberTicks(axis, span, length / 60);
  if (!axis.names) ticks = numberTicks(axis, span, length / Math.max(widestOf(ticks.texts) + 20, 60));
  const isTilted = axis.names !== undefined && (widestOf(ticks.texts) + 8) * ticks.texts.length > length * 0.95;
  const texts = isTilted ? shortened(ticks.texts, longestTiltedName) : ticks.texts;
  const title = wrapped(axis.isDate ? axis.label : ticks.label, length, titleWeight);
  const depth = isTilted ? 20 + Math.sin(tilt) * widestOf(texts) : axis.isDate ? 42 : 28;
  const size = Math.ceil(depth + title.length * lineHeight + 3);
  return { splits: ticks.splits, texts: texts.map((text) => [text]), title, size, isTilted };
}

/**
 * No label is cut: margins are as wide as their text, and a chart grows until the names of its rows have room.
 * @param {Drawing} drawing @param {Span} across @param {number} width
 */
export function layOutAxes(drawing, across, width) {
  const [up, upRight] = [drawing.y.span(across), drawing.right?.span(across)];
  const [leastLeft, leastRight] = drawing.margins?.map((margin) => (width < 520 ? margin * 0.75 : margin)) ?? [30, 0];
  const wantedHeight = (drawing.height ?? 300) - 60;
  const y = verticalAxis(drawing.y, up, wantedHeight, Math.min(width * 0.36, 320));
  const right = drawing.right && upRight && verticalAxis(drawing.right, upRight, wantedHeight, 0);
  const endRoom = drawing.endTexts ? widestOf(drawing.endTexts) + 10 : 0;
  let [left, end] = [Math.max(y.size, leastLeft), Math.max(right?.size ?? 18, leastRight, endRoom)];
  // The first and last ticks of the horizontal axis can reach beyond its ends.
  const draft = horizontalAxis(drawing.x, across, width - left - end);
  const widest = drawing.x.isDate ? 66 : widestOf(draft.texts.flat());
  if (draft.isTilted) left = Math.max(left, Math.cos(tilt) * widest + 8);
  else if (!drawing.x.names) [left, end] = [Math.max(left, widest / 2 + 2), Math.max(end, widest / 2 + 2)];
  const x = horizontalAxis(drawing.x, across, width - left - end);
  const mostLines = y.texts.reduce((most, lines) => Math.max(most, lines.length), 0);
  const plotHeight = Math.max(
    wantedHeight,
    drawing.y.names ? y.texts.length * (mostLines * lineHeight + (mostLines > 1 ? 10 : 3)) : 0,
  );
  const top = 10;
  return {
    x,
    y,
    right,
    up,
    upRight,
    top,
    left: Math.ceil(left),
    end: Math.ceil(end),
    height: top + plotHeight + x.size,
  };
}
