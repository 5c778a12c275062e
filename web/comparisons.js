// Charts of several runs: a figure against a setting, one burden against another, and the spread over seeds.
import { namedAxis, spanAround } from "./axes.js";
import { Chart } from "./chart.js";
import { chooser, el, section } from "./dom.js";
import { clipped, extent, quantity } from "./format.js";
import { seriesColours } from "./palette.js";

/** @typedef {{row: number, x: number, y: number}} RunPoint */

/** @param {import("./runs.js").Runs} runs @param {(row: number) => number | null} xOf @param {string} key @returns {RunPoint[]} */
function runPoints(runs, xOf, key) {
  const points = [];
  for (const row of runs.matching) {
    const [x, y] = [xOf(row), runs.value(key, row)];
    if (x !== null && y !== null) points.push({ row, x, y });
  }
  return points.sort((one, other) => one.x - other.x || one.y - other.y);
}

/** Those that no other beats: none is as low on both and lower on one. @param {RunPoint[]} points By x, then y. */
function unbeaten(points) {
  /** @type {RunPoint[]} */
  const front = [];
  for (const point of points) {
    const last = front.at(-1);
    if (!last || point.y < last.y || (point.y === last.y && point.x === last.x)) front.push(point);
  }
  return front;
}

/**
 * One dot for each run. The last of `figures` goes up.
 * @param {import("./runs.js").Runs} runs @param {RunPoint[]} points @param {Axis} x
 * @param {Figure[]} figures @param {import("./runs.js").Setting | undefined} colouring
 * @param {(brush: import("./brush.js").Brush) => void} paintBelow
 * @returns {Drawing}
 */
function runScatter(runs, points, x, figures, colouring, paintBelow) {
  const { key, label, unit: ownUnit } = figures[figures.length - 1];
  const unit = key.endsWith("_cost") ? "currency of the prices" : ownUnit;
  const radius = points.length > 1500 ? 1.25 : points.length > 150 ? 2.5 : 4;
  return {
    x,
    y: {
      label,
      unit,
      span: ([from, to]) => spanAround(points.filter((point) => point.x >= from && point.x <= to).map(({ y }) => y)),
    },
    height: 320,
    legend:
      colouring?.texts.map((text, code) => ({
        label: clipped(code ? text : `${colouring.label}: ${text}`, 48),
        colour: seriesColours[code],
        shape: "dot",
      })) ?? [],
    paint(brush) {
      paintBelow(brush);
      for (const point of points) brush.dot(point.x, point.y, seriesColours[colouring?.code(point.row) ?? 0], radius);
    },
    marks: {
      count: points.length,
      at: (index) => [points[index].x, points[index].y],
      lines(index) {
        const { row } = points[index];
        const values = figures.map(
          (figure) => `${figure.label}: ${quantity(runs.value(figure.key, row), figure.unit)}`,
        );
        return [runs.name(row), ...values, ...runs.traits(row)];
      },
      choose: (index) => runs.choose(points[index].row),
    },
    rows: () =>
      runs.csv(
        points.map(({ row }) => row),
        figures,
      ),
  };
}

/** @param {import("./runs.js").Runs} runs */
function colourings(runs) {
  return runs.varied
    .filter(({ values }) => values.length <= seriesColours.length)
    .sort((one, other) => one.values.length - other.values.length);
}

/** @param {import("./runs.js").Runs} runs */
function mainBurden(runs) {
  return runs.burdens[0] ?? runs.figures[0];
}

/**
 * @template {{label: string} | undefined} Item
 * @param {string} label @param {Item[]} items @param {Item} chosen @param {(item: Item) => void} onChoice
 */
function itemChooser(label, items, chosen, onChoice) {
  const labels = items.map((item) => item?.label ?? "None");
  return chooser(label, labels, items.indexOf(chosen), (index) => onChoice(items[index]));
}

/** @param {import("./runs.js").Setting} setting @returns {[Axis, (row: number) => number]} */
function settingAxis(setting) {
  if (!setting.isNumber || setting.values.includes(null))
    return [namedAxis(setting.label, setting.texts), (row) => setting.code(row)];
  const numbers = setting.values.map(Number);
  const span = spanAround(numbers);
  return [
    {
      label: setting.unit ? `${setting.label} (${setting.unit})` : setting.label,
      isWhole: numbers.every(Number.isInteger),
      span: () => span,
    },
    (row) => numbers[setting.code(row)],
  ];
}

/** @param {import("./runs.js").Runs} runs */
function sweepChart(runs) {
  const settings = [...runs.varied, runs.scenario];
  const choices = [undefined, ...colourings(runs)];
  let figure = mainBurden(runs);
  let setting = runs.varied.reduce(
    (most, other) => (other.values.length > most.values.length ? other : most),
    settings[0],
  );
  let colouring = choices.find((choice) => choice && choice !== setting);
  const controls = [
    itemChooser("Figure", runs.figures, figure, (chosen) => {
      figure = chosen;
      draw();
    }),
    itemChooser("Against", settings, setting, (chosen) => {
      setting = chosen;
      draw();
    }),
    choices.length > 1 &&
      itemChooser("Colour", choices, colouring, (chosen) => {
        colouring = chosen;
        draw();
      }),
  ];
  const chart = new Chart("figure-by-setting", "What each setting changes", { controls });
  function draw() {
    const [axis, xOf] = settingAxis(setting);
    // Colours stand beside each other over a name.
    const colours = colouring?.values.length ?? 1;
    const shift = (/** @type {number} */ row) =>
      axis.names && colouring && colouring !== setting ? (0.6 * (colouring.code(row) + 0.5)) / colours - 0.3 : 0;
    const points = runPoints(runs, (row) => xOf(row) + shift(row), figure.key);
    /** Joins the dots of a colour where they form one curve. @param {import("./brush.js").Brush} brush */
    const join = (brush) => {
      for (let code = 0; !axis.names && code < colours; ++code) {
        const own = points.filter(({ row }) => (colouring?.code(row) ?? 0) === code);
        if (own.every(({ x }, index) => x !== own[index - 1]?.x))
          brush.line(
            own.map(({ x, y }) => [x, y]),
            seriesColours[code],
          );
      }
    };
    chart.show(
      runScatter(runs, points, axis, [figure], colouring, join),
      `Each dot is a run. ${figure.label}: ${figure.meaning.replace(/^\w/, (first) => first.toLowerCase())}`,
    );
  }
  runs.addEventListener("filter", draw);
  draw();
  return chart.element;
}

/** @param {import("./runs.js").Runs} runs */
function tradeOffChart(runs) {
  const { burdens } = runs;
  const waits = runs.figuresOf("wait_p95_s", "wait_mean_s");
  let [burden, wait] = [burdens[0], waits[0]];
  if (!burden || !wait) return null;
  const controls = [
    itemChooser("Burden", burdens, burden, (chosen) => {
      burden = chosen;
      draw();
    }),
    itemChooser("Waiting", waits, wait, (chosen) => {
      wait = chosen;
      draw();
    }),
  ];
  const chart = new Chart("trade-off", "The trade-off with waiting", { controls });
  function draw() {
    const points = runPoints(runs, (row) => runs.value(wait.key, row), burden.key);
    const front = unbeaten(points);
    const span = spanAround(points.map(({ x }) => x));
    const drawing = runScatter(
      runs,
      points,
      { label: wait.label, unit: wait.unit, span: () => span },
      [wait, burden],
      colourings(runs)[0],
      (brush) => {
        brush.line(
          front.map(({ x, y }) => [x, y]),
          "grey",
          1,
          true,
        );
        for (const { x, y } of front) brush.dot(x, y, "ink", 7.5, "ring");
      },
    );
    const rows = () => {
      const marked = new Set(front);
      return drawing.rows().map((cells, index) => [...cells, index === 0 ? "unbeaten" : marked.has(points[index - 1])]);
    };
    const among = runs.matching.length < runs.page.run_count ? "no other run shown" : "no other run";
    chart.show(
      { ...drawing, rows, legend: [...(drawing.legend ?? []), { label: "Unbeaten", colour: "ink", shape: "ring" }] },
      `Lower left is better. A ring marks each run that ${among} beats on both.`,
    );
  }
  runs.addEventListener("filter", draw);
  draw();
  return chart.element;
}

/** @param {import("./runs.js").Runs} runs */
function seedChart(runs) {
  let figure = mainBurden(runs);
  const chart = new Chart("seeds", "The spread over seeds", {
    controls: [
      itemChooser("Figure", runs.figures, figure, (chosen) => {
        figure = chosen;
        draw();
      }),
    ],
  });
  function draw() {
    const [axis, xOf] = settingAxis(runs.scenario);
    const points = runPoints(runs, xOf, figure.key);
    /** @type {Map<number, number[]>} */
    const byScenario = new Map();
    for (const { x, y } of points) {
      if (!byScenario.get(x)?.push(y)) byScenario.set(x, [y]);
    }
    const drawing = runScatter(runs, points, { ...axis, label: "Scenario" }, [figure], undefined, (brush) => {
      for (const [x, values] of byScenario) {
        const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
        brush.line(
          (extent(values) ?? []).map((y) => [x, y]),
          "grey",
          1,
        );
        brush.dot(x, mean, "orange", byScenario.size > 100 ? 3 : 9, "diamond");
      }
    });
    chart.show(
      {
        ...drawing,
        legend: [
          { label: "One seed", colour: "blue", shape: "dot" },
          { label: "Mean", colour: "orange", shape: "diamond" },
        ],
      },
      "Runs of one scenario differ only by chance. A difference between scenarios that is smaller than this spread may be chance too.",
    );
  }
  runs.addEventListener("filter", draw);
  draw();
  return chart.element;
}

/** @param {import("./runs.js").Runs} runs */
export function comparisonSection(runs) {
  const pair = el("div", { class: "pair" }, sweepChart(runs), tradeOffChart(runs));
  return section("comparisons", "How the runs compare", pair, runs.page.seed_count > 1 && seedChart(runs));
}
