// Charts with a dot for each scenario: a figure against a setting, a burden against waiting, and the spread over seeds.
import { namedAxis, spanAround } from "./axes.js";
import { seriesColours } from "./palette.js";
import {
  colourings,
  colourLegend,
  dotRadius,
  measureAxis,
  measureRemark,
  RunChart,
  scenarioLines,
  unplaceableLegend,
} from "./run_charts.js";
import { measureText } from "./run_words.js";
import { areAlike } from "./statistics.js";

/** @typedef {import("./runs.js").Runs} Runs */
/** @typedef {import("./runs.js").Measure} Measure */
/** @typedef {import("./settings.js").Setting} Setting */
/** @typedef {{scenario: number, x: number, y: number}} ScenarioPoint */

// More intervals than this would hide the dots.
const mostWhiskers = 400;

/** By x, and then by y. @param {Runs} runs @param {(scenario: number) => number} xOf @param {Measure} measure */
function scenarioPoints(runs, xOf, measure) {
  const { means } = measure.pooled();
  return runs.matching
    .map((scenario) => ({ scenario, x: xOf(scenario), y: means[scenario] }))
    .filter(({ x, y }) => !Number.isNaN(x + y))
    .sort((one, other) => one.x - other.x || one.y - other.y);
}

/** Those that no other beats: none is as low on both and lower on one. @param {ScenarioPoint[]} points By x, then y. */
function unbeaten(points) {
  /** @type {ScenarioPoint[]} */
  const front = [];
  for (const point of points) {
    const last = front.at(-1);
    if (!last || (areAlike(point.y, last.y) ? point.x === last.x : point.y < last.y)) front.push(point);
  }
  return front;
}

/**
 * The last of `measures` goes up.
 * @param {Runs} runs @param {ScenarioPoint[]} points @param {Axis} x @param {Measure[]} measures
 * @param {Setting | undefined} colouring @param {(brush: import("./brush.js").Brush) => void} paintBelow
 * @returns {Drawing & {legend: LegendEntry[]}}
 */
function scatter(runs, points, x, measures, colouring, paintBelow) {
  const measure = measures[measures.length - 1];
  const radius = dotRadius(points.length);
  const hasWhiskers = runs.seeds > 1 && points.length <= mostWhiskers;
  const reach = (/** @type {ScenarioPoint} */ { scenario, y }) => (hasWhiskers && measure.interval(scenario)) || [y];
  const scenarios = points.map(({ scenario }) => scenario);
  return {
    topic: measure.key,
    x,
    y: measureAxis(measure, ([from, to]) =>
      spanAround(points.filter((point) => point.x >= from && point.x <= to).flatMap(reach)),
    ),
    height: 320,
    legend: [
      ...colourLegend(colouring, scenarios),
      ...(hasWhiskers
        ? [/** @type {const} */ ({ label: "95% interval of the mean", colour: "grey", shape: "whisker" })]
        : []),
      ...unplaceableLegend(runs, scenarios),
    ],
    paint(brush) {
      paintBelow(brush);
      for (const point of points) {
        const colour = seriesColours[colouring?.code(point.scenario) ?? 0];
        if (hasWhiskers)
          brush.line(
            reach(point).map((y) => [point.x, y]),
            colour,
            1,
          );
        if (runs.hasUnplaceableTasks(point.scenario))
          brush.dot(point.x, point.y, colour, Math.max(radius, 2.5), "cross");
        else brush.dot(point.x, point.y, colour, radius);
      }
    },
    marks: {
      count: points.length,
      at: (index) => [points[index].x, points[index].y],
      lines: (index) => scenarioLines(runs, scenarios[index], measures),
      choose: (index) => runs.choose(scenarios[index] * runs.seeds),
    },
    rows: (isInView) =>
      runs.csv(
        scenarios.filter((_, index) => isInView(points[index].x)),
        measures,
      ),
  };
}

/** Without a setting, that of the scenarios' numbers. @param {Runs} runs @param {Setting} [setting] @returns {[Axis, (scenario: number) => number]} */
function settingAxis(runs, setting) {
  if (!setting) {
    const span = spanAround([-0.5, runs.number(runs.all.length - 1) + 0.5]);
    return [{ label: "Scenario", isWhole: true, span: () => span }, (scenario) => runs.number(scenario)];
  }
  const { amounts, order, texts, unit } = setting;
  const label = unit ? `${setting.label} (${unit})` : setting.label;
  if (!setting.isQuantity || setting.values.includes(null)) {
    const places = order.map(() => 0);
    for (const [place, code] of order.entries()) places[code] = place;
    return [
      namedAxis(
        label,
        order.map((code) => texts[code]),
      ),
      (scenario) => places[setting.code(scenario)],
    ];
  }
  const span = spanAround(amounts);
  return [
    { label, isWhole: amounts.every(Number.isInteger), span: () => span },
    (scenario) => amounts[setting.code(scenario)],
  ];
}

/** @param {Runs} runs @param {Measure} measure @param {Setting | undefined} setting @param {Setting | undefined} colouring */
function sweepDrawing(runs, measure, setting, colouring) {
  const [axis, xOf] = settingAxis(runs, setting);
  // Colours stand beside each other over a name.
  const colours = colouring?.values.length ?? 1;
  const shift = (/** @type {number} */ scenario) =>
    axis.names && colouring && colouring !== setting ? (0.6 * (colouring.code(scenario) + 0.5)) / colours - 0.3 : 0;
  const points = scenarioPoints(runs, (scenario) => xOf(scenario) + shift(scenario), measure);
  // A line joins the dots of a colour where they form one curve.
  return scatter(runs, points, axis, [measure], colouring, (brush) => {
    for (let code = 0; !axis.names && code < colours; ++code) {
      const own = points.filter(
        ({ scenario }) => (colouring?.code(scenario) ?? 0) === code && !runs.hasUnplaceableTasks(scenario),
      );
      if (own.every(({ x }, index) => x !== own[index - 1]?.x))
        brush.line(
          own.map(({ x, y }) => [x, y]),
          seriesColours[code],
        );
    }
  });
}

/** @param {Runs} runs */
export function sweepChart(runs) {
  if (runs.all.length < 2) return null;
  /** @param {Setting[]} settings @param {string} last @returns {{label: string, setting?: Setting}[]} */
  const itemsOf = (settings, last) => [
    ...settings.map((setting) => ({ label: setting.label, setting })),
    { label: last },
  ];
  const settings = itemsOf(runs.varied, "Scenario");
  const size = (/** @type {{setting?: Setting}} */ item) => item.setting?.values.length ?? 0;
  const widest = settings.reduce((most, other) => (size(other) > size(most) ? other : most));
  const colours = itemsOf(colourings(runs), "None");
  const firstMeasure = runs.measure(runs.burdens[0] ?? runs.figures[0]);
  const chart = new RunChart(runs, "figure-by-setting", "What each setting changes");
  const figure = chart.choice("Figure", runs.measuresOf(runs.figures), firstMeasure);
  const against = chart.choice("Against", settings, widest);
  const colour = chart.choice(
    "Colour",
    colours,
    colours.find(({ setting }) => setting !== widest.setting),
  );
  return chart.show(() => [
    sweepDrawing(runs, figure.item, against.item.setting, colour.item.setting),
    `Each dot is a ${runs.noun}. ${figure.item.figure.meaning}${measureRemark(runs, figure.item)}`,
  ]);
}

/** @param {Runs} runs @param {Measure} burden @param {Measure} wait @returns {Drawing} */
function tradeOffDrawing(runs, burden, wait) {
  const points = scenarioPoints(runs, (scenario) => wait.pooled().means[scenario], burden);
  const front = unbeaten(points.filter(({ scenario }) => !runs.hasUnplaceableTasks(scenario)));
  const span = spanAround(points.map(({ x }) => x));
  const drawing = scatter(
    runs,
    points,
    measureAxis(wait, () => span),
    [wait, burden],
    colourings(runs)[0],
    () => {},
  );
  return {
    ...drawing,
    legend: [...drawing.legend, { label: "Unbeaten", colour: "ink", shape: "ring" }],
    paint(brush) {
      brush.line(
        front.map(({ x, y }) => [x, y]),
        "grey",
        1,
        true,
      );
      drawing.paint?.(brush);
      for (const { x, y } of front) brush.dot(x, y, "ink", 7.5, "ring");
    },
    rows(isInView) {
      const [marked, inView] = [new Set(front), points.filter(({ x }) => isInView(x))];
      return drawing
        .rows(isInView)
        .map((cells, line) => [...cells, line === 0 ? "unbeaten" : marked.has(inView[line - 1])]);
    },
  };
}

/** @param {Runs} runs */
export function tradeOffChart(runs) {
  const waits = runs.figuresOf("wait_p95_s", "wait_mean_s", "delay_p95_s", "tasks_delayed_share");
  if (runs.all.length < 2 || runs.burdens.length === 0 || waits.length === 0) return null;
  const chart = new RunChart(runs, "trade-off", "The trade-off with waiting");
  const burden = chart.choice("Burden", runs.measuresOf(runs.burdens));
  const wait = chart.choice(
    "Waiting",
    waits.map((figure) => runs.measure(figure)),
  );
  return chart.show(() => {
    const shown = runs.matching.length < runs.all.length ? " shown" : "";
    const remark = measureRemark(runs, burden.item) || measureRemark(runs, wait.item);
    return [
      tradeOffDrawing(runs, burden.item, wait.item),
      `Lower left is better. A ring marks each ${runs.noun} that no other${shown} beats on both.${remark}`,
    ];
  });
}

/** @param {Runs} runs @param {Measure} measure @returns {Drawing} */
function seedDrawing(runs, measure) {
  const [axis, xOf] = settingAxis(runs);
  const values = measure.byRow();
  const scenarios = runs.matching.filter((scenario) => measure.mean(scenario) !== null);
  const rows = scenarios.flatMap((scenario) => runs.rowsOf(scenario)).filter((row) => !Number.isNaN(values[row]));
  const xAt = (/** @type {number} */ row) => xOf(runs.scenarioAt(row));
  const reach = (/** @type {number} */ row) => [values[row], ...(measure.interval(runs.scenarioAt(row)) ?? [])];
  return {
    topic: measure.key,
    x: axis,
    y: measureAxis(measure, ([from, to]) =>
      spanAround(rows.filter((row) => xAt(row) >= from && xAt(row) <= to).flatMap(reach)),
    ),
    height: 320,
    legend: [
      { label: "One seed", colour: "blue", shape: "dot" },
      { label: "Mean", colour: "orange", shape: "diamond" },
      { label: "95% interval of the mean", colour: "orange", shape: "whisker" },
      ...unplaceableLegend(runs, scenarios),
    ],
    paint(brush) {
      for (const scenario of scenarios) {
        brush.line(
          (measure.interval(scenario) ?? []).map((y) => [xOf(scenario), y]),
          "orange",
        );
        brush.dot(xOf(scenario), measure.mean(scenario) ?? 0, "orange", scenarios.length > 100 ? 3 : 8, "diamond");
      }
      for (const row of rows) {
        const isMarked = runs.hasUnplaceableTasks(runs.scenarioAt(row));
        brush.dot(
          xAt(row),
          values[row],
          "blue",
          isMarked ? 4 : Math.min(dotRadius(rows.length), 3),
          isMarked ? "cross" : "dot",
        );
      }
    },
    marks: {
      count: rows.length,
      at: (index) => [xAt(rows[index]), values[rows[index]]],
      lines(index) {
        const [, ...lines] = scenarioLines(runs, runs.scenarioAt(rows[index]), [measure]);
        return [runs.runName(rows[index]), `This seed: ${measureText(measure, values[rows[index]])}`, ...lines];
      },
      choose: (index) => runs.choose(rows[index]),
    },
    rows(isInView) {
      const inView = rows.filter((row) => isInView(xAt(row)));
      const [headings, ...means] = runs.csv(
        inView.map((row) => runs.scenarioAt(row)),
        [measure],
      );
      return [
        [...headings, "seed", `${measure.key}_of_seed`],
        ...inView.map((row, line) => [...means[line], runs.seed(row), measure.cell(values[row])]),
      ];
    },
  };
}

/** @param {Runs} runs */
export function seedChart(runs) {
  if (runs.seeds === 1) return null;
  const firstMeasure = runs.measure(runs.burdens[0] ?? runs.figures[0]);
  const chart = new RunChart(runs, "seeds", "The spread over seeds");
  const figure = chart.choice("Figure", runs.measuresOf(runs.figures), firstMeasure);
  return chart.show(() => [
    seedDrawing(runs, figure.item),
    `Runs of one scenario differ only by chance. A difference between scenarios that is smaller than this spread may be chance too.${measureRemark(runs, figure.item)}`,
  ]);
}
