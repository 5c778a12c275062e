// The page of a forecast.
import { rowAxis, spanFromZero } from "./axes.js";
import { Chart } from "./chart.js";
import { card, chooser, el, fill, note, plainTable, section } from "./dom.js";
import { clipped, countOf, fixed, quantity, quantityElement, readable, unitFor } from "./format.js";
import { jobCharts } from "./jobs.js";

/** The headline figures come first. @type {Record<string, [meaning: string, unit: string]>} */
const forecastMeanings = {
  wall_days: ["Wall time from the first submission to the last finish.", "days"],
  SYPD: ["Simulated years per day that the model runs.", "years/day"],
  ASYPD: ["Simulated years per day, with queueing and one mean POST job.", "years/day"],
  Billed_core_hours: ["What the scheduler would charge for all jobs.", "core h"],
  Total_energy: ["The energy of the SIM jobs.", "J"],
  RSYPD: ["Simulated years per day, from the first SIM start to the last transfer.", "years/day"],
  CHSY: ["Core hours per simulated year.", "core h/year"],
  JPSY: ["Joules per simulated year.", "J/year"],
  Total_core_hours: ["The core hours of the SIM jobs.", "core h"],
  Total_footprint: ["The carbon of that energy.", "g CO2"],
};

/** @typedef {ReturnType<typeof forecastFigures>[number]} RangedFigure */

/** @param {ForecastPage} page */
function forecastFigures(page) {
  const order = Object.keys(forecastMeanings);
  return page.figures
    .map((figure, index) => {
      const [meaning, unit] = forecastMeanings[figure.key] ?? ["", figure.unit];
      return { ...figure, meaning, unit, ranges: page.variants.map(({ ranges }) => ranges[index]) };
    })
    .sort((one, other) => order.indexOf(one.key) - order.indexOf(other.key));
}

/** @param {ForecastPage} page @param {number} index */
function variantName({ variants }, index) {
  const { set } = variants[index];
  if (variants.length === 1) return "Forecast";
  const varied = set.filter(([, value], at) => variants.some((other) => other.set[at][1] !== value));
  const lastPart = (/** @type {string} */ key) => key.split(".").at(-1);
  // JOBS.SIM.WALLCLOCK and JOBS.POST.WALLCLOCK need their section.
  const label = (/** @type {string} */ key) =>
    set.some(([other]) => other !== key && lastPart(other) === lastPart(key))
      ? key.split(".").slice(-2).join(".")
      : lastPart(key);
  return varied.map(([key, value]) => `${label(key)} ${value}`).join(", ") || `Variant ${index}`;
}

/** @param {Variant["ranges"][number]} range @param {string} unit */
function rangeText(range, unit) {
  if (!range) return "";
  const { size, name } = unitFor(unit, range[1]);
  const [low, , high] = range.map((value) => readable(value / size));
  return low === high ? "" : `${low} to ${high} ${name}`;
}

/** @param {ForecastPage} page @param {RangedFigure[]} figures Each is known for some variant. */
function rangeChart(page, figures) {
  const names = page.variants.map((_, index) => variantName(page, index));
  const chart = new Chart("range", "The range of the forecast", {
    controls: [
      chooser(
        "Figure",
        figures.map(({ label }) => label),
        0,
        (index) => draw(figures[index]),
      ),
    ],
  });
  /** @param {RangedFigure} figure */
  function draw({ key, label, unit, meaning, ranges }) {
    chart.show(
      {
        x: {
          label,
          unit,
          span: () =>
            spanFromZero(
              ranges.map((range) => range?.[2] ?? null),
              1.2,
            ),
        },
        y: rowAxis(names),
        height: 70 + names.length * (names.length > 12 ? 18 : 42),
        legend: [
          { label: "Median", colour: "blue", shape: "dot" },
          { label: "5th to 95th percentile of the runs", colour: "blue", shape: "pale" },
        ],
        paint(brush) {
          ranges.forEach((range, row) => {
            if (range) brush.box([range[0], range[2]], [-row - 0.25, -row + 0.25], "blue", 0.3);
            if (range) brush.dot(range[1], -row, "blue", 4.5);
            brush.text(range?.[2] ?? 0, -row, ` ${quantity(range?.[1] ?? null, unit)}`, "right");
          });
        },
        marks: {
          count: names.length,
          at: (row) => [ranges[row]?.[1] ?? 0, -row],
          lines: (row) => [
            names[row],
            `Median: ${quantity(ranges[row]?.[1] ?? null, unit)}`,
            rangeText(ranges[row], unit),
          ],
        },
        rows: () => [
          ["variant", ...page.variants[0].set.map(([name]) => name), `${key}_p05`, `${key}_median`, `${key}_p95`],
          ...page.variants.map(({ set }, row) => [
            row,
            ...set.map(([, value]) => value),
            ...(ranges[row] ?? [null, null, null]),
          ]),
        ],
      },
      meaning,
    );
  }
  draw(figures[0]);
  return chart.element;
}

/** @param {ForecastPage} page @param {RangedFigure[]} figures */
function variantTable(page, figures) {
  const { variants } = page;
  const rows = [
    ...variants[0].set.map(([key], at) => ({
      cells: [el("code", {}, key), "", ...variants.map(({ set }) => set[at][1])],
    })),
    ...figures.map(({ key, label, unit, meaning, needs, ranges }) => ({
      key,
      cells: [
        label,
        ranges.some(Boolean) ? meaning : `Needs ${needs}.`,
        ...ranges.map((range) =>
          el(
            "div",
            {},
            quantityElement(range?.[1] ?? null, unit),
            el("div", { class: "note" }, rangeText(range, unit)),
          ),
        ),
      ],
    })),
    { cells: ["Jobs", "The jobs of the workflow.", ...variants.map(({ jobs }) => fixed(jobs, 0))] },
    {
      cells: [
        "Runs completed",
        "The figures are of these.",
        ...variants.map(({ completed, runs }) => `${fixed(completed, 0)} of ${fixed(runs, 0)}`),
      ],
    },
  ];
  const headings = variants.map((_, index) => (variants.length > 1 ? `Variant ${index}` : "Median and range"));
  return el(
    "div",
    { class: "panel" },
    plainTable("The figures of each variant", ["Figure", "Meaning", ...headings], "llr", rows),
  );
}

/** @param {ForecastPage} page @param {number} first The variant to begin with. */
function medianRunSection(page, first) {
  const charted = page.variants.flatMap(({ charts }, index) => (charts ? [{ charts, index }] : []));
  if (charted.length === 0) return null;
  const body = el("div", { class: "stack" });
  const draw = (/** @type {number} */ choice) => fill(body, ...jobCharts(charted[choice].charts));
  const chosen = Math.max(
    charted.findIndex(({ index }) => index === first),
    0,
  );
  draw(chosen);
  const names = charted.map(({ index }) => clipped(`${index}: ${variantName(page, index)}`, 120));
  const part =
    charted.length < page.variants.length
      ? ` The page has it for ${charted.length} of ${countOf(page.variants.length, "variant")}.`
      : "";
  return section(
    "jobs",
    "A typical run",
    note(`The simulated run of median duration.${part}`),
    page.variants.length > 1 && el("div", { class: "controls" }, chooser("Variant", names, chosen, draw)),
    body,
  );
}

/** @param {ForecastPage} page @param {RangedFigure} duration @param {number} fastest */
function forecastSentence(page, duration, fastest) {
  const range = duration.ranges[fastest];
  if (!range) return "No simulated run completed, so there is no forecast.";
  const { runs, completed } = page.variants[fastest];
  const someFailMore = page.variants.some((other) => other.completed / other.runs < completed / runs);
  const best = someFailMore ? "Of the variants that complete most often, the fastest" : "The fastest variant";
  const who = page.variants.length > 1 ? `${best} (${variantName(page, fastest)})` : "The experiment";
  const spread = rangeText(range, "days");
  const caveat = completed < runs ? ` But only ${fixed(completed, 0)} of ${countOf(runs, "run")} completed.` : "";
  return `${who} takes about ${quantity(range[1], "days")}.${spread && ` Nine in ten of its completed runs took ${spread}.`}${caveat}`;
}

/** @param {ForecastPage} page @returns {import("./main.js").Content} */
export function forecastContent(page) {
  const figures = forecastFigures(page);
  const known = figures.filter(({ ranges }) => ranges.some(Boolean));
  // A variant that often fails looks fast, since only its lucky runs count.
  const shares = page.variants.map(({ completed, runs }) => completed / runs);
  const days = figures[0].ranges.map((range, at) =>
    range && shares[at] === Math.max(...shares) ? range[1] : Infinity,
  );
  const fastest = days.indexOf(Math.min(...days));
  const cards = known
    .slice(0, 5)
    .map(({ key, label, unit, meaning, ranges }) =>
      card(
        key,
        label,
        quantityElement(ranges[fastest]?.[1] ?? null, unit),
        el("strong", {}, rangeText(ranges[fastest], unit)),
        meaning,
      ),
    );
  const { runs, jobs } = page.variants[fastest];
  const each = page.variants.length > 1 && page.variants.every((other) => other.runs === runs) ? " each" : "";
  const caveat = page.variants.every((variant) => variant.runs === 1)
    ? "One run gives no range. The figures are only as good as the times that went in."
    : "Each figure is the median of the runs, with their 5th to 95th percentile. That range is the spread of the draws, not the error of the forecast: in real histories, later runs mostly fall outside it.";
  return {
    kind: "Forecast",
    facts: [
      page.variants.length > 1 ? countOf(page.variants.length, "variant") : countOf(jobs, "job"),
      `${countOf(runs, "simulated run")}${each}`,
    ],
    answer: [
      el("p", { class: "lead" }, forecastSentence(page, figures[0], fastest)),
      el("div", { class: "cards" }, ...cards),
      el("p", { class: "notice" }, caveat),
    ],
    sections: [
      section(
        "figures",
        page.variants.length > 1 ? "The variants side by side" : "The figures",
        known.length > 0 && rangeChart(page, known),
        variantTable(page, figures),
      ),
      medianRunSection(page, fastest),
    ],
  };
}
