// Turns a drawing into a uPlot, for the page or for a saved image.
import { plotAxis } from "./axes.js";
import { Brush, paleOpacity } from "./brush.js";

/** @param {Line} line @param {Record<string, string>} palette @param {number} scale @returns {uPlot.Series} */
function plotSeries(line, palette, scale) {
  const colour = palette[line.colour];
  const isFaint = line.shape === "faint";
  const pale = `${colour}${Math.round(255 * paleOpacity).toString(16)}`;
  return {
    scale: line.isOnRight ? "right" : "y",
    stroke: isFaint ? pale : colour,
    width: 1.5 * scale,
    fill: line.isFilled ? `${colour}22` : undefined,
    paths: uPlot.paths.stepped?.({ align: 1 }),
    points: { show: false },
  };
}

/** @param {uPlot} plot @param {Drawing} drawing @param {Record<string, string>} palette @param {number} scale */
function paintOver(plot, drawing, palette, scale) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  const toX = (/** @type {number} */ x) => plot.valToPos(x, "x", true);
  drawing.paint?.(new Brush(ctx, palette, scale * uPlot.pxRatio, toX, (y) => plot.valToPos(y, "y", true)));
  ctx.restore();
}

/**
 * @param {Drawing} drawing
 * @param {Span} across
 * @param {{width: number, scale: number, palette: Record<string, string>}} look Everything is `scale` times its size.
 * @param {HTMLElement} parent
 * @param {uPlot.Hooks.Arrays} hooks
 */
export function makePlot(drawing, across, { width, scale, palette }, parent, hooks = {}) {
  const height = drawing.height ?? 300;
  const frame = { width, height, scale, palette };
  const [left, right] = drawing.margins?.map((margin) => (width < 520 ? margin * 0.75 : margin)) ?? [];
  const up = drawing.y.span(across);
  const upRight = drawing.right?.span(across) ?? up;
  const axes = [plotAxis(drawing.x, across, "x", frame), plotAxis(drawing.y, up, "y", { ...frame, margin: left })];
  if (drawing.right) axes.push(plotAxis(drawing.right, upRight, "right", { ...frame, margin: right }));
  const lines = drawing.lines ?? [];
  /** @type {uPlot.Options} */
  const options = {
    width: width * scale,
    height: height * scale,
    padding: [10 * scale, drawing.right ? 0 : (right ?? 18) * scale, 0, 0],
    tzDate: (time_s) => uPlot.tzDate(new Date(time_s * 1000), "Etc/UTC"),
    scales: {
      x: { time: drawing.x.isDate === true, range: () => across },
      y: { range: () => up },
      right: { range: () => upRight },
    },
    axes,
    series: [{}, ...(lines.length ? lines.map((line) => plotSeries(line, palette, scale)) : [{ scale: "y" }])],
    legend: { show: false },
    cursor: { x: false, y: false, points: { show: false }, drag: { x: true, y: false, setScale: false, dist: 6 } },
    hooks: { ...hooks, draw: [(plot) => paintOver(plot, drawing, palette, scale)] },
  };
  const columns = lines.length ? lines.map((line) => line.values) : [[null, null]];
  return new uPlot(options, [drawing.times ?? across, ...columns], parent);
}

/** @param {Drawing} drawing @returns {LegendEntry[]} */
export function legendOf(drawing) {
  return drawing.legend ?? (drawing.lines ?? []).map((line) => ({ shape: "line", ...line }));
}
