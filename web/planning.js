// What a forecast says about the size of its variants, and about the rest of a running experiment.
import { el } from "./dom.js";
import { countOf, fixed, hasRealDates, moment, quantity, quantityElement, readable } from "./format.js";

/** @param {Progress} progress @param {number} time_s */
function minuteOf({ as_of }, time_s) {
  return moment(Math.floor(time_s / 60) * 60, hasRealDates([as_of, time_s]));
}

/** @param {Progress} progress */
function finishRange(progress) {
  const { finish } = progress;
  return finish && finish.low < finish.high
    ? `${minuteOf(progress, finish.low)} to ${minuteOf(progress, finish.high)}`
    : "";
}

/** @param {Progress} progress */
export function progressSentence(progress) {
  const { as_of, jobs_done, jobs_running, jobs_left, finish } = progress;
  const jobs = jobs_done + jobs_running + jobs_left;
  const state = `As of ${minuteOf(progress, as_of)}, the experiment has done ${fixed(jobs_done, 0)} of ${countOf(jobs, "job")}`;
  return finish && jobs_done < jobs
    ? `${state}, and will end around ${minuteOf(progress, finish.median)}.`
    : `${state}.`;
}

/**
 * A row of the table of variants, or none if no variant has a cell for it.
 * @param {Variant[]} variants
 * @param {[key: string, label: string, meaning: string]} heading
 * @param {(variant: Variant, index: number) => Child} cellOf
 */
function optionalRow(variants, [key, label, meaning], cellOf) {
  const cells = variants.map(cellOf);
  return cells.some(Boolean) ? [{ key, cells: [label, meaning, ...cells] }] : [];
}

/** @param {ForecastPage} page */
export function sizeRows({ variants, best }) {
  return [
    ...optionalRow(
      variants,
      ["fits", "Fits", "Whether it is within the deadline and the budget."],
      ({ fits }, index) => (fits === null ? "" : index === best ? "yes, best" : fits ? "yes" : "no"),
    ),
    ...optionalRow(
      variants,
      ["chunks", "Chunks", "The chunks of a member."],
      ({ chunks }) => chunks > 0 && fixed(chunks, 0),
    ),
    ...optionalRow(
      variants,
      ["cores", "SIM cores", "The parallelization of a SIM job."],
      ({ cores }) => cores !== null && fixed(cores, 0),
    ),
    ...optionalRow(
      variants,
      ["wallclock_s", "SIM wallclock", "The time limit of a SIM job, in hours and minutes."],
      ({ wallclock_s }) =>
        wallclock_s !== null &&
        [wallclock_s / 3600, (wallclock_s / 60) % 60]
          .map((part) => String(Math.floor(part)).padStart(2, "0"))
          .join(":"),
    ),
  ];
}

/** @param {ForecastPage} page */
export function progressRows({ variants }) {
  /** @param {[key: string, label: string, meaning: string]} heading @param {(progress: Progress) => Child} cellOf */
  const row = (heading, cellOf) => optionalRow(variants, heading, ({ progress }) => progress && cellOf(progress));
  return [
    ...row(["jobs_done", "Jobs so far", "Those that are done, running and left."], (at) =>
      [`${fixed(at.jobs_done, 0)} done`, `${fixed(at.jobs_running, 0)} running`, `${fixed(at.jobs_left, 0)} left`].join(
        ", ",
      ),
    ),
    ...row(
      ["SY_done", "Simulated so far", "The years of the SIM jobs that are done."],
      (at) => `${readable(at.SY_done)} of ${quantity(at.SY_done + at.SY_left, "years")}`,
    ),
    ...row(["spent_core_hours", "Spent so far", "The core hours occupied, by failed attempts too."], (at) =>
      quantityElement(at.spent_core_hours, "core h"),
    ),
    ...row(
      ["finish", "Finish", "When the calendar time ends."],
      (at) => at.finish && el("div", {}, minuteOf(at, at.finish.median), el("div", { class: "note" }, finishRange(at))),
    ),
    ...row(
      ["actual_calendar_days", "Actual calendar time", "What the rest really took, as the history goes on to show."],
      ({ actual }) => actual && quantityElement(actual.calendar_days, "days"),
    ),
    ...row(
      ["actual_core_hours", "Actual SIM core-hours", "What its SIM jobs really cost."],
      ({ actual }) => actual && quantityElement(actual.Total_core_hours, "core h"),
    ),
  ];
}
