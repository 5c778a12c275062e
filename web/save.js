// Saves data as CSV, and a chart as an image. A file says what it shows, in its name and inside.
import { el } from "./dom.js";
import { chartPicture } from "./picture.js";

/** @param {CsvCell} cell */
function csvCell(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet would run text that starts like a formula.
  const text = /^[=+\-@\t\r]/.test(cell) && !/^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(cell) ? `'${cell}` : cell;
  return /[,;\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function pageTitle() {
  return document.querySelector("h1")?.textContent ?? "";
}

/** For example "grid-scenario-3-power.csv". @param {string} name @param {Subject | undefined} subject @param {Blob} content */
function download(name, subject, content) {
  const parts = [[...pageTitle()].slice(0, 40).join(""), ...Object.entries(subject?.keys ?? {}).flat(), name];
  const address = URL.createObjectURL(content);
  el("a", {
    href: address,
    download: parts
      .join("-")
      .replace(/[^\p{L}\p{N}_.]+/gu, "-")
      .replace(/^[-.]+/, ""),
  }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

/** @param {string} name @param {CsvCell[][]} rows With their headings. @param {Subject} [subject] */
export function saveCsv(name, rows, subject) {
  const about = { report: pageTitle(), ...subject?.keys };
  const lines = rows.map((row, index) => [...(index ? Object.values(about) : Object.keys(about)), ...row]);
  const text = lines.map((line) => `${line.map(csvCell).join(",")}\n`).join("");
  download(`${name}.csv`, subject, new Blob([text], { type: "text/csv;charset=utf-8" }));
}

/** @param {string} name @param {string} title @param {Drawing} drawing @param {Span} across @param {Subject} [subject] */
export function saveImage(name, title, drawing, across, subject) {
  const caption = [title, pageTitle(), subject?.text].filter(Boolean).join(" · ");
  const picture = chartPicture({ ...drawing, margins: undefined }, across, 800, caption);
  picture.toBlob((image) => image && download(`${name}.png`, subject, image));
}
