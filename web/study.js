// The page of one run, or of several.
import { boardPage } from "./board.js";
import { bestChart, spreadChart } from "./by_setting.js";
import { seedChart, sweepChart, tradeOffChart } from "./comparisons.js";
import { el, section } from "./dom.js";
import { clipped, countOf, sentence } from "./format.js";
import { groupSection } from "./groups.js";
import { studyAnswer } from "./headlines.js";
import { periodSection } from "./periods.js";
import { detailSection, runCards, runCharts, runLead, runTables } from "./run_detail.js";
import { RunTable } from "./run_table.js";
import { Runs } from "./runs.js";

/** @param {Runs} runs */
function comparisonSection(runs) {
  const charts = [sweepChart, tradeOffChart, bestChart, spreadChart, seedChart].map((chart) => chart(runs));
  return section("comparisons", "How the runs compare", el("div", { class: "pair" }, ...charts));
}

/** @param {StudyPage} page @returns {import("./main.js").Content} */
export function studyContent(page) {
  const runs = new Runs(page);
  const alike = runs.settings.filter(
    (setting) => ["topology", "workload", "policy"].includes(setting.name) && setting.values.length === 1,
  );
  const facts = alike.map((setting) => `${sentence(setting.name).slice(0, -1)}: ${clipped(setting.text(0), 48)}`);
  const board = boardPage(runs);
  // The cost of ownership leads where it is known, and the usual answer then follows it.
  const usual = page.run_count === 1 ? [runLead(runs, 0), runCards(runs, 0)] : [studyAnswer(runs)];
  const answer = board ? [board] : usual;
  const whole = board && section("whole", page.run_count === 1 ? "The whole run" : "The whole runs", ...usual);
  if (page.run_count === 1) {
    return {
      kind: "One run",
      facts,
      answer,
      sections: [
        whole,
        periodSection(runs),
        groupSection(runs),
        section("detail", "Over time", ...runCharts(runs, 0)),
        section("figures", "In figures", ...runTables(runs, 0)),
      ],
    };
  }
  const seeds = page.seed_count > 1 ? ` of ${countOf(page.run_count / page.seed_count, "scenario")}` : "";
  return {
    kind: "Study",
    facts: [`${countOf(page.run_count, "run")}${seeds}`, ...facts],
    answer,
    sections: [
      whole,
      new RunTable(runs).element,
      periodSection(runs),
      groupSection(runs),
      comparisonSection(runs),
      detailSection(runs),
    ],
  };
}
