// Saves data as CSV, and a chart as an image.
import { Brush, chartFont } from "./brush.js";
import { el } from "./dom.js";
import { lightPalette } from "./palette.js";
import { legendOf, makePlot } from "./plot.js";

/** @param {CsvCell} cell */
function csvCell(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet would run text that starts like a formula.
  const text = /^[=+\-@\t\r]/.test(cell) && !/^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(cell) ? `'${cell}` : cell;
  return /[,;\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} name @param {Blob} content */
function download(name, content) {
  const address = URL.createObjectURL(content);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

/** @param {string} name @param {CsvCell[][]} rows */
export function saveCsv(name, rows) {
  const text = rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
  download(`${name}.csv`, new Blob([text], { type: "text/csv;charset=utf-8" }));
}

/** @param {CanvasRenderingContext2D} context @param {LegendEntry[]} legend @param {number} pixel @param {number} width */
function layOutLegend(context, legend, pixel, width) {
  context.font = chartFont(12 * pixel);
  let [x, y] = [16 * pixel, 0];
  return legend.map((entry) => {
    const length = context.measureText(entry.label).width + 34 * pixel;
    if (x + length > width && x > 16 * pixel) [x, y] = [16 * pixel, y + 20 * pixel];
    x += length;
    return { entry, x: x - length, y: y + 14 * pixel };
  });
}

/**
 * What is in view, on white, with its legend and no title: a paper has a caption. It has 2,400 pixels across, which is
 * over 300 to the inch at the width of a page.
 * @param {string} name @param {Drawing} drawing @param {Span} across
 */
export async function saveImage(name, drawing, across) {
  const [width, pixel] = [800, 3];
  const plot = makePlot(
    { ...drawing, margins: undefined },
    across,
    { width, scale: pixel / uPlot.pxRatio, palette: lightPalette },
    el("div"),
  );
  // uPlot draws in a task of its own.
  await new Promise((resolve) => setTimeout(resolve));
  const canvas = el("canvas");
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const legend = layOutLegend(context, legendOf(drawing), pixel, width * pixel);
  const top = (legend.at(-1)?.y ?? 0) + 10 * pixel;
  canvas.width = width * pixel;
  canvas.height = top + plot.ctx.canvas.height + 6 * pixel;
  context.fillStyle = lightPalette.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(plot.ctx.canvas, 0, top);
  plot.destroy();
  const brush = new Brush(context, lightPalette, pixel);
  for (const { entry, x, y } of legend) {
    brush.swatch(x + 6 * pixel, y, entry);
    brush.text(x + 12 * pixel, y, entry.label, "right");
  }
  canvas.toBlob((image) => image && download(`${name}.png`, image));
}
