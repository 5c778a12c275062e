// Tables, and how they fit a phone and a sheet of paper.
import { el } from "./dom.js";

const widestPhone_px = 640;
const printedPanel_px = 670;
// On paper a table shrinks to fit, as long as its text keeps about six points.
const [mostPrintedZoom, leastPrintedZoom] = [0.85, 0.6];

/**
 * On a wide screen a table scrolls beside its first column. Nobody can scroll paper, and on a phone that column would
 * fill the view. There, a table that is too wide is stacked: each row becomes a block, and each value gets its heading.
 * @param {HTMLElement} frame @param {boolean} isForPaper
 */
export function fitTable(frame, isForPaper = false) {
  frame.className = "scroll measured";
  const needed_px = frame.querySelector("table")?.offsetWidth ?? 0;
  const room_px = isForPaper ? printedPanel_px / leastPrintedZoom : frame.clientWidth;
  const isStacked = (isForPaper || room_px <= widestPhone_px) && needed_px > room_px;
  frame.className = isStacked ? "scroll stacked" : "scroll";
  const zoom = isStacked ? mostPrintedZoom : Math.min(printedPanel_px / needed_px, mostPrintedZoom);
  frame.style.setProperty("--printed-zoom", String(zoom));
}

/** @param {string} label @param {HTMLTableElement} table Its cells have their headings in `data-label`. */
export function tableFrame(label, table) {
  const frame = el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, table);
  let width = 0;
  new ResizeObserver(() => {
    if (frame.clientWidth === width || matchMedia("print").matches) return;
    width = frame.clientWidth;
    // Stacking changes the height, which must not happen while sizes are being reported.
    setTimeout(() => fitTable(frame));
  }).observe(frame);
  return frame;
}

/**
 * @param {string} label
 * @param {string[]} headings
 * @param {string} alignment "l" or "r" for each column; the last stands for the rest.
 * @param {{key?: string, cells: Child[]}[]} rows
 */
export function plainTable(label, headings, alignment, rows) {
  const sides = headings.map((_, column) => ((alignment[column] ?? alignment.at(-1)) === "r" ? "number" : null));
  const head = el("tr", {}, ...headings.map((text, column) => el("th", { scope: "col", class: sides[column] }, text)));
  // A row's only number needs no heading.
  const hasSeveralNumbers = sides.filter(Boolean).length > 1;
  /** @param {Child} cell @param {number} column */
  const cellOf = (cell, column) =>
    column === 0
      ? el("th", { scope: "row" }, cell)
      : el(
          "td",
          { class: sides[column], "data-label": sides[column] && hasSeveralNumbers ? headings[column] : null },
          cell,
        );
  const body = rows.map(({ key, cells }) => el("tr", { "data-figure": key }, ...cells.map(cellOf)));
  return tableFrame(label, el("table", { class: "plain" }, el("thead", {}, head), el("tbody", {}, ...body)));
}
