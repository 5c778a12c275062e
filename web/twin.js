// The page of a Slurm site's twin: its verdict, and where its waits differ from the recorded ones.
import { spanFromZero, timeAxis } from "./axes.js";
import { Chart } from "./chart.js";
import { card, el, note, section } from "./dom.js";
import { changeText, countOf, dateParts, fixed, indices, moment, quantity, quantityElement } from "./format.js";
import { pairedBars } from "./paired_bars.js";
import { plainTable } from "./table.js";

const mostBars = 15;
const sides = [
  { label: "Recorded", column: "recorded_wait_mean_s" },
  { label: "Twin", column: "twin_wait_mean_s" },
];

/** @param {WaitSums} sums */
const meanWaits = ({ tasks, recorded_s, twin_s }) => [recorded_s / tasks, twin_s / tasks];

/** @param {number} percent */
const percentText = (percent) => `${fixed(percent, 1)}%`;

/** @param {TwinPage} page */
function timeChart({ by_time, stretch_s }) {
  const first_s = by_time[0].start_s;
  const count = (by_time[by_time.length - 1].start_s - first_s) / stretch_s + 1;
  const times = indices(count + 1).map((stretch) => first_s + stretch * stretch_s);
  const byStart = new Map(by_time.map((sums) => [sums.start_s, sums]));
  // A stretch without a submission leaves a gap. The last time only ends the step before it.
  const means = times.map((time_s) => {
    const sums = byStart.get(Math.min(time_s, times[count - 1]));
    return sums ? meanWaits(sums) : [null, null];
  });
  const noun = stretch_s === 3600 ? "hour" : "day";
  return new Chart("twin-by-time", `Mean wait by ${noun}`).show(
    {
      x: timeAxis([first_s, times[count]], true),
      y: { label: "Mean wait", unit: "s", span: () => spanFromZero(means.flat()) },
      times,
      lines: sides.map(({ label }, side) => ({
        label,
        colour: side === 0 ? "grey" : "blue",
        isFilled: side === 0,
        values: means.map((pair) => pair[side]),
      })),
      marks: {
        count,
        at: (stretch) => [times[stretch] + stretch_s / 2, null],
        find: (time_s) => Math.min(Math.max(Math.floor((time_s - first_s) / stretch_s), 0), count - 1),
        lines: (stretch) => [
          `${moment(times[stretch], true)}: ${countOf(byStart.get(times[stretch])?.tasks ?? 0, "task")}`,
          ...sides.map(({ label }, side) => `${label}: ${quantity(means[stretch][side], "s")}`),
        ],
      },
      rows: (isInView) => [
        ["start_utc", "tasks", ...sides.map(({ column }) => column)],
        ...by_time
          .filter(({ start_s }) => isInView(start_s, start_s + stretch_s))
          .map((sums) => [dateParts(sums.start_s).iso, sums.tasks, ...meanWaits(sums)]),
      ],
    },
    `The held-out jobs, by the ${noun} of their submission.`,
  );
}

/** @param {NamedWaits} named @param {string} noun @param {string} meaning */
function groupChart({ count, groups }, noun, meaning) {
  if (count === 0) return null;
  const shown = groups.slice(0, mostBars).map((group) => ({ ...group, waits_s: meanWaits(group) }));
  const part =
    shown.length < count ? ` Shown are the ${shown.length} of ${fixed(count, 0)} with the most waiting.` : "";
  return new Chart(`twin-by-${noun}`, `Mean wait by ${noun}`).show(
    pairedBars(shown, sides, "Mean wait"),
    meaning + part,
  );
}

/** @param {TwinPage} page */
function errorHolders({ by_user, statement }) {
  const error_s = (/** @type {WaitSums} */ sums) => Math.abs(sums.twin_s - sums.recorded_s);
  const whole_s = (statement.twin.error_user / 100) * statement.recorded.wait_mean_s * statement.tasks_test;
  const holders = by_user.groups
    .filter((user) => error_s(user) > 0)
    .sort((one, other) => error_s(other) - error_s(one))
    .slice(0, 10);
  if (holders.length === 0) return null;
  const rows = holders.map((user) => ({
    cells: [
      user.name,
      fixed(user.tasks, 0),
      ...meanWaits(user).map((wait_s) => quantityElement(wait_s, "s")),
      percentText((100 * error_s(user)) / whole_s),
    ],
  }));
  const title = "The users who hold most of the error";
  return el(
    "div",
    { class: "panel", id: "error-holders" },
    el("h3", {}, title),
    note("A user who waited far longer than in the twin often has a limit, a hold or a chain of jobs that it lacks."),
    plainTable(title, ["User", "Jobs", "Recorded wait", "Twin's wait", "Share of the error by user"], "lr", rows),
  );
}

/** @param {TwinPage} page */
function errorTable({ statement, rows }) {
  const headings = ["Waits", "Mean", "Median", "95th percentile", "Bias", "By job", "By class", "By user", "By period"];
  const cells = rows.map(([key, label]) => {
    const figures = statement[key];
    const waits = ["mean", "p50", "p95"].map((name) => quantityElement(figures[`wait_${name}_s`], "s"));
    const errors = ["job", "class", "user", "period"].map((name) => percentText(figures[`error_${name}`]));
    const judged = [changeText(figures.bias) || percentText(0), ...errors];
    return { key, cells: [label, ...waits, ...judged.map((text) => (key === "recorded" ? "" : text))] };
  });
  return el(
    "div",
    { class: "panel" },
    note(
      "An error is a share of all recorded waiting. Within a group, waits that are too long make up for those that are too short. The last two rows are simpler predictions, which a twin should beat.",
    ),
    plainTable("Waits and errors", headings, "lr", cells),
  );
}

/** @param {TwinPage} page */
function twinCards({ statement: { verdict, twin, recorded, past } }) {
  const mark = el("span", { class: { good: "better", rough: null, poor: "worse" }[verdict] }, verdict);
  return el(
    "div",
    { class: "cards" },
    card("verdict", "Verdict", mark, "It is good, rough or poor."),
    card("recorded", "Recorded mean wait", quantityElement(recorded.wait_mean_s, "s"), "Of the held-out jobs."),
    card("twin", "The twin's mean wait", quantityElement(twin.wait_mean_s, "s"), "Of the same jobs."),
    card(
      "error_class",
      "Error by partition and size",
      percentText(twin.error_class),
      `To repeat the waits of the fit period would be ${percentText(past.error_class)} off.`,
    ),
  );
}

/** @param {TwinPage} page */
function sitePanel({ statement }) {
  const { fit_from, test_from, test_to, tasks_fit, tasks_test, tasks_impossible, partitions } = statement;
  const date = (/** @type {string} */ iso) => moment(Date.parse(`${iso}Z`) / 1000, true);
  const impossible = tasks_impossible > 0 ? ` ${countOf(tasks_impossible, "job")} could never run on this site.` : "";
  const rows = Object.entries(partitions).map(([name, hosts]) => ({ cells: [name, fixed(hosts, 0)] }));
  return el(
    "div",
    { class: "panel" },
    note(
      `The fit had ${countOf(tasks_fit, "job")} from ${date(fit_from)}. The test had ${countOf(tasks_test, "job")} from ${date(test_from)} to ${date(test_to)}, whose waits played no part in the fit.${impossible}`,
    ),
    rows.length > 0 && plainTable("Partitions", ["Partition", "Hosts"], "lr", rows),
  );
}

/** @param {TwinPage} page @returns {import("./main.js").Content} */
export function twinContent(page) {
  const { hosts, cores, gpus } = page.statement;
  const byClass = groupChart(page.by_class, "class", "A class is the jobs of one partition and of about one size.");
  const byUser = groupChart(page.by_user, "user", "The held-out jobs of each user.");
  return {
    kind: "Slurm twin",
    facts: [countOf(hosts, "host"), countOf(cores, "core"), ...(gpus > 0 ? [countOf(gpus, "GPU")] : [])],
    answer: [
      el("p", { class: "lead" }, page.verdict_text),
      twinCards(page),
      page.notes.length > 0 && el("ul", { class: "notice" }, ...page.notes.map((text) => el("li", {}, text))),
    ],
    sections: [
      section("errors", "Against simpler predictions", errorTable(page)),
      section(
        "waits",
        "Recorded and simulated waits",
        timeChart(page),
        el("div", { class: "pair" }, byClass, byUser),
        errorHolders(page),
      ),
      section("site", "The site and its log", sitePanel(page)),
    ],
  };
}
