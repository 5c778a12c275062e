// The page of one run, or of several.
import { comparisonSection } from "./comparisons.js";
import { courseCharts } from "./course.js";
import { button, card, chooser, el, fill, plainTable, section } from "./dom.js";
import { changeText, clipped, countOf, extent, fixed, indices, quantity, quantityElement, sentence } from "./format.js";
import { changeElement, RunTable } from "./run_table.js";
import { Runs } from "./runs.js";

/** @param {Runs} runs @param {Figure} figure @param {number} row */
function againstBaseline(runs, figure, row) {
  if (runs.page.run_count === 1 || runs.isBaseline(row)) return null;
  const change = changeElement(runs, figure, row);
  return change.textContent ? el("span", {}, change, " against the baseline") : null;
}

/** A run that drops work looks better than it is. @param {Runs} runs @param {number} row */
function lostWork(runs, row) {
  const tasks = runs.value("tasks_terminated", row);
  const share = runs.value("work_lost_share", row) ?? 0;
  const losses = [];
  if (tasks) losses.push(`${countOf(tasks, "task")} never completed`);
  if (share > runs.page.negligible_work_lost_share) losses.push(`${quantity(share, "share")} of the work was lost`);
  return losses.length ? el("strong", { class: "worse" }, losses.join(" and ")) : null;
}

/** @param {Runs} runs @param {number} row */
function runCards(runs, row) {
  const keys = [
    ...((runs.value("work_lost_share", row) ?? 0) > runs.page.negligible_work_lost_share ? ["work_lost_share"] : []),
    "carbon_total_kg",
    "total_cost",
    "grid_energy_kwh",
    "peak_power_kw",
    "wait_p95_s",
    "cpu_utilization_mean",
    "makespan_s",
  ];
  const figures = runs
    .figuresOf(...keys)
    .filter(({ key }) => runs.value(key, row) !== null)
    .slice(0, 6);
  return el(
    "div",
    { class: "cards" },
    ...figures.map((figure) =>
      card(
        figure.key,
        figure.label,
        quantityElement(runs.value(figure.key, row), figure.unit),
        againstBaseline(runs, figure, row),
        figure.meaning,
      ),
    ),
  );
}

/** @param {Runs} runs @param {number} row */
function runSentence(runs, row) {
  const value = (/** @type {string} */ key) => runs.value(key, row);
  const [total, completed, carbon] = [
    value("tasks_total") ?? 0,
    value("tasks_completed") ?? 0,
    value("carbon_total_kg"),
  ];
  const tasks = completed === total ? countOf(total, "task") : `${fixed(completed, 0)} of ${countOf(total, "task")}`;
  return `${countOf(value("hosts") ?? 0, "host")} completed ${tasks} in ${quantity(value("makespan_s"), "s")}, for ${quantity(value("grid_energy_kwh"), "kWh")}${carbon === null ? "" : ` and ${quantity(carbon, "kg CO2")}`}.`;
}

/** @param {Runs} runs @param {number} row */
function runCharts(runs, row) {
  const digest = runs.page.digests[row];
  if (digest) return courseCharts(digest);
  const kept = Object.keys(runs.page.digests).length;
  return [
    el(
      "p",
      { class: "notice" },
      kept > 0
        ? `Charts over time are kept for ${countOf(kept, "run")} of this study, and this is not one of them. The list above has those; to see this one, run its scenario alone.`
        : "No charts over time were kept. Run the experiment again, without --no-report and --resume, to get them.",
    ),
  ];
}

/** @param {Runs} runs @param {number} row */
function everyFigure(runs, row) {
  const figures = runs.figures.map(({ key, label, unit, meaning }) => ({
    key,
    cells: [label, quantityElement(runs.value(key, row), unit), meaning, el("code", {}, key)],
  }));
  const settings = [...runs.settings, runs.seed].map((setting) => ({
    cells: [el("code", {}, setting.name), setting.value(row) ?? "none"],
  }));
  return [
    el(
      "details",
      { class: "panel", open: runs.page.run_count === 1 ? "" : null },
      el("summary", {}, "Every figure, and what it means"),
      plainTable("Every figure", ["Figure", "Value", "Meaning", "Column of the summary"], "lrl", figures),
    ),
    el(
      "details",
      { class: "panel" },
      el("summary", {}, "Settings"),
      plainTable("Settings", ["Setting", "Value"], "l", settings),
    ),
  ];
}

/** @param {Runs} runs */
function detailSection(runs) {
  const [picker, body] = [el("div", { class: "controls" }), el("div", { class: "stack" })];
  const element = section("detail", "One run in detail", picker, body);
  const drawBody = () => {
    const row = runs.chosen;
    fill(
      body,
      el("p", { class: "lead" }, runSentence(runs, row)),
      runCards(runs, row),
      ...runCharts(runs, row),
      ...everyFigure(runs, row),
    );
  };
  let isOwnChoice = false;
  const drawPicker = () => {
    const rows = [...new Set([...Object.keys(runs.page.digests).map(Number), runs.chosen])].sort(
      (one, other) => one - other,
    );
    const names = rows.map((row) => clipped([runs.name(row), ...runs.traits(row)].join(" · "), 140));
    fill(
      picker,
      chooser("Run", names, rows.indexOf(runs.chosen), (index) => {
        isOwnChoice = true;
        runs.choose(rows[index]);
        isOwnChoice = false;
      }),
    );
  };
  runs.addEventListener("choice", () => {
    drawBody();
    if (isOwnChoice) return;
    drawPicker();
    picker.querySelector("select")?.focus({ preventScroll: true });
    element.scrollIntoView();
  });
  drawPicker();
  drawBody();
  return element;
}

/** The first of the runs with the lowest value. @param {Runs} runs @param {string} key */
function lowestRun(runs, key) {
  const values = runs.page.runs.figures[key];
  const [lowest, highest] = extent(values) ?? [0, 0];
  return { row: values.indexOf(lowest), lowest, highest, ties: values.filter((value) => value === lowest).length - 1 };
}

/** @param {Runs} runs @param {Figure} figure @param {string} heading */
function bestCard(runs, figure, heading) {
  const { row, lowest, highest, ties } = lowestRun(runs, figure.key);
  const value = quantityElement(lowest, figure.unit);
  if (lowest === highest)
    return card(figure.key, figure.label, value, "The same in every run that has it.", figure.meaning);
  const link = button(runs.name(row), () => runs.choose(row), { class: "link" });
  const others =
    ties === 0 ? "" : runs.all.length < runs.page.run_count ? " and others" : ` and ${countOf(ties, "other run")}`;
  return card(
    figure.key,
    heading,
    value,
    againstBaseline(runs, figure, row),
    el("span", {}, link, others),
    ...runs.traits(row).slice(0, 4),
    figure.key === "total_cost" && "In the currency of the prices.",
    lostWork(runs, row),
    `The highest is ${quantity(highest, figure.unit)}.`,
  );
}

/** @param {Runs} runs */
function studySentence(runs) {
  const [figure] = runs.burdens;
  if (!figure) return "";
  const { row, lowest, highest } = lowestRun(runs, figure.key);
  const lost = lostWork(runs, row);
  const caveat = lost ? ` But in ${runs.name(row).toLowerCase()}, ${lost.textContent}.` : "";
  const what = figure.label.toLowerCase();
  if (lowest === highest) return `The ${what} is ${quantity(lowest, figure.unit)} in every run that has one.${caveat}`;
  const change = changeText(lowest, runs.baselineValue(figure.key, row));
  const comparison = runs.isBaseline(row)
    ? ` and is ${runs.page.is_one_baseline ? "the" : "a"} baseline`
    : /^−\d/.test(change)
      ? `, ${change.slice(1)} below the baseline`
      : "";
  const [wait, baselineWait] = [runs.value("wait_p95_s", row), runs.baselineValue("wait_p95_s", row)];
  const before =
    wait === baselineWait || baselineWait === null ? "" : `, against ${quantity(baselineWait, "s")} in the baseline`;
  const waiting =
    wait === null
      ? ""
      : ` In it, 95% of the tasks start ${wait === 0 ? "at once" : `within ${quantity(wait, "s")}`}${before}.`;
  return `${runs.name(row)} has the lowest ${what} (${quantity(lowest, figure.unit)})${comparison}.${waiting}${caveat}${lowestMean(runs, figure)}${largestSaving(runs, figure.key)}`;
}

/** The lowest run may only have had a lucky seed. @param {Runs} runs @param {Figure} figure */
function lowestMean(runs, { key, unit }) {
  const { seed_count, run_count } = runs.page;
  if (seed_count === 1) return "";
  if (runs.all.length < run_count) return " That is one seed; see the spread over seeds below.";
  const means = indices(run_count / seed_count).map((scenario) => {
    const values = indices(seed_count).map((seed) => runs.value(key, scenario * seed_count + seed) ?? Infinity);
    return values.reduce((sum, value) => sum + value, 0) / seed_count;
  });
  const [least] = extent(means) ?? [0];
  return ` That is one seed; in the mean of all ${seed_count}, scenario ${means.indexOf(least)} is lowest (${quantity(least, unit)}).`;
}

/** Where each run has its own baseline, the lowest need not be the one that gains most. @param {Runs} runs @param {string} key */
function largestSaving(runs, key) {
  if (runs.page.is_one_baseline || runs.all.length < runs.page.run_count) return "";
  const shares = runs.all.map((row) => {
    const [value, baseline] = [runs.value(key, row), runs.baselineValue(key, row)];
    return value !== null && baseline !== null && baseline > 0 ? value / baseline : 1;
  });
  const [least] = extent(shares) ?? [1];
  if (least >= 1) return "";
  return ` ${runs.name(shares.indexOf(least))} saves the most against its own baseline: ${quantity(1 - least, "share")}.`;
}

/** @param {Runs} runs */
function studyHeadlines(runs) {
  /** @type {Record<string, string>} */
  const headings = {
    carbon_total_kg: "Lowest carbon",
    total_cost: "Lowest cost",
    grid_energy_kwh: "Least energy",
    wait_p95_s: "Shortest wait, 95th percentile",
    peak_power_kw: "Lowest peak power",
  };
  const figures = runs.figuresOf(...Object.keys(headings)).slice(0, 4);
  const { run_count } = runs.page;
  return [
    el("p", { class: "lead" }, studySentence(runs)),
    el(
      "div",
      { class: "cards", id: "headlines" },
      ...figures.map((figure) => bestCard(runs, figure, headings[figure.key])),
    ),
    runs.all.length < run_count &&
      el(
        "p",
        { class: "notice", id: "part" },
        `This page holds ${fixed(runs.all.length, 0)} of the ${countOf(run_count, "run")}: the lowest and highest of every figure, the best trade-offs, and a random sample of the rest. The figures above are of all runs; the table and charts are of this part. summary.csv has them all.`,
      ),
  ];
}

/** @param {StudyPage} page @returns {import("./main.js").Content} */
export function studyContent(page) {
  const runs = new Runs(page);
  const alike = runs.settings.filter(
    (setting) => ["topology", "workload", "policy"].includes(setting.name) && setting.values.length === 1,
  );
  const facts = alike.map((setting) => `${sentence(setting.name).slice(0, -1)}: ${clipped(setting.text(0), 48)}`);
  if (page.run_count === 1) {
    return {
      kind: "One run",
      facts,
      answer: [el("p", { class: "lead" }, runSentence(runs, 0)), runCards(runs, 0)],
      sections: [
        section("detail", "Over time", ...runCharts(runs, 0)),
        section("figures", "In figures", ...everyFigure(runs, 0)),
      ],
    };
  }
  const seeds = page.seed_count > 1 ? ` of ${countOf(page.run_count / page.seed_count, "scenario")}` : "";
  return {
    kind: "Study",
    facts: [`${countOf(page.run_count, "run")}${seeds}`, ...facts],
    answer: studyHeadlines(runs),
    sections: [new RunTable(runs).element, comparisonSection(runs), detailSection(runs)],
  };
}
