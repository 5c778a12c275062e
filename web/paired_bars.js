// A chart that sets two waits side by side for each of some groups of tasks.
import { rowAxis, spanFromZero } from "./axes.js";
import { countOf, quantity } from "./format.js";

/** @typedef {{name: string, tasks: number, waits_s: (number | null)[]}} PairedWaits */

/**
 * @param {PairedWaits[]} groups The first is at the top.
 * @param {{label: string, column: string}[]} sides What the two waits of a group are: the one to compare with, then its own.
 * @param {string} label Of the axis.
 * @returns {Drawing}
 */
export function pairedBars(groups, sides, label) {
  const colours = ["grey", "blue"];
  return {
    x: { label, unit: "s", span: () => spanFromZero(groups.flatMap(({ waits_s }) => waits_s)) },
    y: rowAxis(groups.map(({ name }) => name)),
    height: 80 + 30 * Math.max(groups.length, 3),
    legend: sides.map((side, index) => ({ label: side.label, colour: colours[index] })),
    paint(brush) {
      for (const [row, { waits_s }] of groups.entries()) {
        for (const [side, wait_s] of waits_s.entries()) {
          if (wait_s) brush.box([0, wait_s], [-row - 0.36 * side, 0.36 - row - 0.36 * side], colours[side]);
        }
      }
    },
    marks: {
      count: groups.length,
      at: (row) => [groups[row].waits_s[1] ?? 0, -row],
      find: (_, y) => Math.min(Math.max(Math.round(-y), 0), groups.length - 1),
      lines: (row) => [
        `${groups[row].name}: ${countOf(groups[row].tasks, "task")}`,
        ...sides.map((side, index) => `${side.label}: ${quantity(groups[row].waits_s[index], "s")}`),
      ],
    },
    rows: () => [
      ["name", "tasks", ...sides.map(({ column }) => column)],
      ...groups.map(({ name, tasks, waits_s }) => [name, tasks, ...waits_s]),
    ],
  };
}
