// Turns a drawing into a uPlot, for the page or for a saved image.
import { Brush, paleOpacity } from "./brush.js";
import { dateParts } from "./format.js";
import { chartFont, lineHeight, titleWeight } from "./labels.js";
import { layOutAxes, tiltDegrees } from "./layout.js";

/** @typedef {{width: number, scale: number, palette: Record<string, string>}} Look Everything is `scale` times its size. */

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
 * @param {Axis} axis @param {import("./layout.js").AxisLayout} layout @param {"x" | "y" | "right"} side @param {Look} look
 * @returns {uPlot.Axis}
 */
function plotAxis(axis, { splits, texts, size, isTilted }, side, { scale, palette }) {
  /** @type {uPlot.Axis} */
  const common = {
    scale: side,
    side: { x: 2, y: 3, right: 1 }[side],
    stroke: palette.muted,
    font: chartFont(12 * scale),
    size: size * scale,
    gap: 3 * scale,
    lineGap: 1.3,
    grid: { show: side !== "right" && !axis.names, stroke: palette.grid, width: scale },
    ticks: { stroke: palette.grid, width: scale, size: 5 * scale },
  };
  if (axis.isDate) {
    return { ...common, space: 80 * scale, values: (_, times_s, _axis, _room, step_s) => dateTexts(times_s, step_s) };
  }
  return {
    ...common,
    // The ticks are given, but uPlot draws none unless it finds a step of its own that fits.
    space: 0,
    incrs: [10],
    rotate: isTilted ? tiltDegrees : 0,
    splits: () => splits,
    values: () => texts.map(([text]) => (side === "y" ? "" : text)),
  };
}

/**
 * Writes the titles of the axes and the ticks on the left, which can have several lines that uPlot would not centre.
 * @param {uPlot} plot @param {ReturnType<typeof layOutAxes>} layout @param {Look} look
 */
function writeAxisTexts(plot, { x, y, right }, { scale, palette }) {
  const { ctx, bbox } = plot;
  const pixel = scale * uPlot.pxRatio;
  const half = (/** @type {string[]} */ lines) => (lines.length * lineHeight * pixel) / 2;
  /** @param {string[]} lines @param {number} left @param {number} middle */
  const write = (lines, left, middle, quarterTurns = 0) => {
    ctx.save();
    ctx.translate(left, middle);
    ctx.rotate((quarterTurns * Math.PI) / 2);
    for (const [row, line] of lines.entries()) ctx.fillText(line, 0, (row + 0.5) * lineHeight * pixel - half(lines));
    ctx.restore();
  };
  ctx.save();
  Object.assign(ctx, {
    fillStyle: palette.muted,
    font: chartFont(12 * pixel),
    textAlign: "right",
    textBaseline: "middle",
  });
  for (const [tick, lines] of y.texts.entries()) {
    write(lines, bbox.left - 8 * pixel, plot.valToPos(y.splits[tick], "y", true));
  }
  Object.assign(ctx, { font: chartFont(12 * pixel, titleWeight), textAlign: "center" });
  const middle = bbox.top + bbox.height / 2;
  write(x.title, bbox.left + bbox.width / 2, ctx.canvas.height - half(x.title) - pixel);
  write(y.title, half(y.title) + pixel, middle, -1);
  if (right) write(right.title, ctx.canvas.width - half(right.title) - pixel, middle, 1);
  ctx.restore();
}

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

/** @param {uPlot} plot @param {Drawing} drawing @param {Span} across @param {Look} look */
function paintOver(plot, drawing, across, { palette, scale }) {
  const { ctx, bbox } = plot;
  const toX = (/** @type {number} */ x) => plot.valToPos(x, "x", true);
  const brush = new Brush(ctx, palette, scale * uPlot.pxRatio, toX, (y) => plot.valToPos(y, "y", true));
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  drawing.paint?.(brush);
  ctx.restore();
  ctx.save();
  brush.writeTexts(across);
  ctx.restore();
}

/** @param {Drawing} drawing @param {Span} across @param {Look} look @param {HTMLElement} parent */
export function makePlot(drawing, across, look, parent) {
  const { width, scale, palette } = look;
  const layout = layOutAxes(drawing, across, width);
  const { up, upRight = up, height } = layout;
  const axes = [
    plotAxis(drawing.x, layout.x, "x", look),
    plotAxis(drawing.y, { ...layout.y, size: layout.left }, "y", look),
  ];
  if (drawing.right && layout.right)
    axes.push(plotAxis(drawing.right, { ...layout.right, size: layout.end }, "right", look));
  const lines = drawing.lines ?? [];
  /** @type {uPlot.Options} */
  const options = {
    width: width * scale,
    height: height * scale,
    padding: [layout.top * scale, drawing.right ? 0 : layout.end * scale, 0, 0],
    tzDate: (time_s) => uPlot.tzDate(new Date(time_s * 1000), "Etc/UTC"),
    scales: {
      x: { time: drawing.x.isDate === true, range: () => across },
      y: { range: () => up },
      right: { range: () => upRight },
    },
    axes,
    series: [{}, ...(lines.length ? lines.map((line) => plotSeries(line, palette, scale)) : [{ scale: "y" }])],
    legend: { show: false },
    cursor: { show: false },
    hooks: { draw: [(plot) => paintOver(plot, drawing, across, look), (plot) => writeAxisTexts(plot, layout, look)] },
  };
  const columns = lines.length ? lines.map((line) => line.values) : [[null, null]];
  return new uPlot(options, [drawing.times ?? across, ...columns], parent);
}

/** @param {Drawing} drawing @returns {LegendEntry[]} */
export function legendOf(drawing) {
  return drawing.legend ?? (drawing.lines ?? []).map((line) => ({ shape: "line", ...line }));
}
