// A chart with its legend as one picture, for a file or for paper. It is light whatever the page is.
import { Brush } from "./brush.js";
import { el } from "./dom.js";
import { chartFont, lineHeight, titleWeight, widestOf, wrapped } from "./labels.js";
import { lightPalette } from "./palette.js";
import { legendOf, makePlot } from "./plot.js";

// The canvas has three pixels for each CSS pixel, which is about 300 to the inch at the width of a page.
const pixel = 3;
const margin = 8;

/** @param {LegendEntry[]} legend @param {number} top @param {number} width */
function layOutLegend(legend, top, width) {
  let [x, y, bottom] = [margin, top, top];
  const entries = legend.map((entry) => {
    const lines = wrapped(entry.label, width - 2 * margin - 18);
    const length = widestOf(lines) + 18;
    if (x + length > width - margin) [x, y] = [margin, bottom];
    bottom = Math.max(bottom, y + lines.length * lineHeight + 3);
    x += length + 16;
    return { entry, lines, x: x - length - 16, y };
  });
  return { entries, bottom };
}

/** @param {Drawing} drawing @param {Span} across @param {number} width In CSS pixels. */
export function chartPicture(drawing, across, width, caption = "") {
  const plot = makePlot(drawing, across, { width, scale: pixel / uPlot.pxRatio, palette: lightPalette }, el("div"));
  // This draws at once. uPlot would wait for a later task, and printing does not.
  plot.batch(() => {});
  const captionLines = wrapped(caption, width - 2 * margin, titleWeight);
  const captionBottom = captionLines.length > 0 ? margin + captionLines.length * lineHeight + 4 : 2;
  const legend = layOutLegend(legendOf(drawing), captionBottom, width);
  const canvas = el("canvas", { width: width * pixel, height: (legend.bottom + 4) * pixel + plot.ctx.canvas.height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = lightPalette.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(plot.ctx.canvas, 0, legend.bottom * pixel);
  plot.destroy();
  /** @param {string[]} lines @param {number} x @param {number} y @param {number} [weight] */
  const write = (lines, x, y, weight) => {
    Object.assign(context, {
      fillStyle: lightPalette.ink,
      font: chartFont(12 * pixel, weight),
      textBaseline: "middle",
    });
    for (const [row, line] of lines.entries())
      context.fillText(line, x * pixel, (y + (row + 0.5) * lineHeight) * pixel);
  };
  write(captionLines, margin, margin, titleWeight);
  const brush = new Brush(context, lightPalette, pixel);
  for (const { entry, lines, x, y } of legend.entries) {
    brush.swatch((x + 6) * pixel, (y + lineHeight / 2) * pixel, entry);
    write(lines, x + 18, y);
  }
  return canvas;
}
