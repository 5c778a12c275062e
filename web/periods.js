// The figures of the runs by day, week or month: periods.csv as charts.
import { namedAxis, spanFromZero } from "./axes.js";
import { Chart } from "./chart.js";
import { el, note, section } from "./dom.js";
import { clipped, dateParts, indices, quantity } from "./format.js";
import { seriesColours } from "./palette.js";
import { RunChart } from "./run_charts.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {{label: string, column: number, scenario: number}} PeriodLine `column` counts the figures from 0. */

/** @param {number} start_s @param {string} noun */
function periodName(start_s, noun) {
  const { day, year } = dateParts(start_s);
  return `${noun === "month" ? day.slice(2) : day} ${year}`;
}

/** @param {Runs} runs @param {PeriodData} periods @param {PeriodLine[]} lines @param {string} label @param {string} unit @returns {Drawing} */
function periodDrawing(runs, { noun, columns, rows }, lines, label, unit) {
  const byStart = lines.map(
    ({ scenario, column }) =>
      new Map((rows[runs.number(scenario)] ?? []).map(([start, ...row]) => [start, row[column]])),
  );
  const starts = [...new Set(byStart.flatMap((line) => [...line.keys()]))].sort((one, other) => one - other);
  const values = byStart.map((line) => starts.map((start) => line.get(start) ?? null));
  const names = starts.map((start) => periodName(start, noun));
  const within = (/** @type {IsInView} */ isInView) => indices(starts.length).filter((period) => isInView(period));
  return {
    x: namedAxis(noun === "week" ? "Week from Monday (UTC)" : `${noun === "day" ? "Day" : "Month"} (UTC)`, names),
    y: { label, unit, span: () => spanFromZero(values.flat()) },
    height: 320,
    legend: lines.map((line, index) => ({ label: line.label, colour: seriesColours[index], shape: "line" })),
    paint(brush) {
      for (const [index, line] of values.entries()) {
        for (const [period, value] of line.entries()) {
          if (value === null) continue;
          const before = line[period - 1] ?? null;
          const colour = seriesColours[index];
          // A period without a value leaves a gap in the line.
          if (before !== null) {
            brush.line(
              [
                [period - 1, before],
                [period, value],
              ],
              colour,
            );
          }
          brush.dot(period, value, colour, starts.length > 60 ? 1.25 : 3);
        }
      }
    },
    marks: {
      count: starts.length,
      at: (period) => [period, null],
      find: (x) => Math.min(Math.max(Math.round(x), 0), starts.length - 1),
      lines: (period) => [
        names[period],
        ...lines.map((line, index) => `${line.label}: ${quantity(values[index][period], unit)}`),
      ],
    },
    rows: (isInView) => [
      ["scenario", "period_start", "figure", "value"],
      ...lines.flatMap(({ scenario, column }, index) =>
        within(isInView)
          .filter((period) => byStart[index].has(starts[period]))
          .map((period) => [
            runs.number(scenario),
            dateParts(starts[period]).iso.slice(0, 10),
            columns[column].key,
            values[index][period],
          ]),
      ),
    ],
  };
}

/** @param {Runs} runs @param {number} scenario */
function lineName(runs, scenario) {
  const texts = runs.varied.map((setting) => setting.textWithUnit(setting.code(scenario)));
  return clipped(texts.length > 0 ? `${runs.number(scenario)}: ${texts.join(", ")}` : runs.name(scenario), 60);
}

/** Of the run that is open in detail. @param {Runs} runs @param {PeriodData} periods */
function workChart(runs, periods) {
  const chart = new Chart("work-by-period", "Work submitted, and cores in use");
  const draw = () => {
    const scenario = runs.scenarioAt(runs.chosenRow);
    const lines = [0, 1].map((column) => ({ label: periods.columns[column].label, column, scenario }));
    const subject = runs.all.length > 1 ? `Scenario ${lineName(runs, scenario)}. ` : "";
    const meaning = periods.rows[runs.number(scenario)]
      ? "Work counts by its duration in the trace, so faster hosts do it in fewer core-hours."
      : "The page has no room for its periods.";
    return chart.show(periodDrawing(runs, periods, lines, "Core-hours", ""), subject + meaning);
  };
  for (const change of ["choice", "filter"]) runs.addEventListener(change, draw);
  return draw();
}

/** @param {Runs} runs @param {PeriodData} periods */
function figureChart(runs, periods) {
  const allRows = Object.values(periods.rows).flatMap((rows) => rows ?? []);
  const figures = periods.columns
    .map((figure, column) => ({ ...figure, column }))
    .filter(({ column }) => allRows.some((row) => row[column + 1] !== null));
  const chart = new RunChart(runs, "figure-by-period", `Each ${periods.noun} in figures`);
  const occupancy = figures.find(({ key }) => key === "occupancy");
  const figure = chart.choice("Figure", figures, occupancy);
  return chart.show(() => {
    const { key, column, label, unit } = figure.item;
    const held = runs.matching.filter((scenario) => periods.rows[runs.number(scenario)]);
    const lines = held
      .slice(0, seriesColours.length)
      .map((scenario) => ({ label: lineName(runs, scenario), column, scenario }));
    const isPart = lines.length < runs.matching.length;
    return [
      { ...periodDrawing(runs, periods, lines, label, unit), topic: key },
      isPart ? `These are ${lines.length} of the ${runs.matching.length} scenarios that match the filter.` : "",
    ];
  });
}

/** Null for a study without a `period`. @param {Runs} runs */
export function periodSection(runs) {
  const { periods } = runs.page;
  if (!periods) return null;
  const heading = `By ${periods.noun}`;
  if (Object.keys(periods.rows).length === 0) {
    return section("periods", heading, note(`The page has no room for so many ${periods.noun}s. See periods.csv.`));
  }
  const seed = runs.seeds > 1 ? " The charts show the first seed." : "";
  return section(
    "periods",
    heading,
    note(`A run may cover only part of its first and last ${periods.noun}.${seed} periods.csv has every run.`),
    el("div", { class: "pair" }, workChart(runs, periods), figureChart(runs, periods)),
  );
}
