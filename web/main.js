// Reads the page's data, and builds what all kinds of page share.
import { button, el } from "./dom.js";
import { experimentsContent } from "./experiments.js";
import { forecastContent } from "./forecast.js";
import { countOf } from "./format.js";
import { historyContent } from "./history.js";
import { isDark } from "./palette.js";
import { prepareForPrinting } from "./print.js";
import { studyContent } from "./study.js";
import { twinContent } from "./twin.js";

/** @typedef {{kind: string, facts: string[], answer: Child[], sections: Child[]}} Content */

/** @param {Page} page */
function warningList({ warnings, warning_count }) {
  const more = warning_count - warnings.length;
  const rest = warnings.length > 0 ? `And ${countOf(more, "more warning")}` : countOf(more, "warning");
  const withheld = `${rest}, which the command printed. This page leaves out text that may quote private files.`;
  const lines = more > 0 ? [...warnings, withheld] : warnings;
  return el(
    "details",
    { id: "warnings", open: warning_count <= 4 ? "" : null },
    el("summary", {}, countOf(warning_count, "warning")),
    el("ul", {}, ...lines.map((line) => el("li", {}, line))),
  );
}

function themeButton() {
  const name = () => (isDark() ? "Light theme" : "Dark theme");
  const repaint = () => {
    element.textContent = name();
    for (const chart of document.querySelectorAll("figure")) chart.dispatchEvent(new Event("repaint"));
  };
  const element = button(name(), () => {
    document.documentElement.dataset.theme = isDark() ? "light" : "dark";
    repaint();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  return element;
}

/** @param {Page} page */
function contentOf(page) {
  if (page.kind === "study") return studyContent(page);
  if (page.kind === "twin") return twinContent(page);
  if (page.kind === "history") return historyContent(page);
  return page.kind === "experiments" ? experimentsContent(page) : forecastContent(page);
}

/** @param {Page} page */
function showPage(page) {
  const content = contentOf(page);
  document.title = `${page.title} · rackcast`;
  const heading = el(
    "div",
    {},
    el("p", { class: "kind" }, `rackcast · ${content.kind}`),
    el("h1", {}, page.title),
    el("p", { class: "note" }, content.facts.join(" · ")),
  );
  document.body.append(
    el(
      "header",
      {},
      heading,
      el(
        "div",
        { class: "actions" },
        button("Print", () => print(), { id: "print" }),
        themeButton(),
      ),
    ),
    el(
      "main",
      {},
      el(
        "section",
        { id: "answer", "aria-label": "The answer" },
        ...content.answer,
        page.warning_count > 0 && warningList(page),
      ),
      ...content.sections,
    ),
    el(
      "footer",
      { class: "note" },
      `Made by rackcast ${page.version}, with charts by uPlot.`,
      el(
        "span",
        { class: "hint" },
        " In a chart that has the focus, the arrow keys read values, + and − zoom, and Escape shows all.",
      ),
    ),
  );
}

prepareForPrinting();
showPage(JSON.parse(document.getElementById("data")?.textContent ?? ""));
