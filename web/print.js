// Gets the page ready for paper. The rest is in print.css.
import { fitTable } from "./table.js";

/** @param {boolean} isForPaper */
function prepare(isForPaper) {
  for (const frame of document.querySelectorAll("div.scroll")) fitTable(/** @type {HTMLElement} */ (frame), isForPaper);
  if (isForPaper) document.querySelector("#warnings")?.setAttribute("open", "");
  // A chart on the screen has that screen's width and theme, so paper gets a picture of its own.
  for (const chart of isForPaper ? document.querySelectorAll("figure") : []) chart.dispatchEvent(new Event("print"));
}

export function prepareForPrinting() {
  addEventListener("beforeprint", () => prepare(true));
  addEventListener("afterprint", () => prepare(false));
}
