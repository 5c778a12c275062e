// Makes reports with the built program, and opens them as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chartsDrawn, launchBrowser } from "./browser.mjs";
import { recordCanvasText } from "./canvas_text.mjs";

const program = process.env.RACKCAST ?? fileURLToPath(new URL("../../build/rackcast", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "rackcast-report-"));
let chromium;
after(async () => {
  await chromium?.close();
  rmSync(folder, { recursive: true });
});

export function rackcast(...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
}

/** One object for each row, by the names in the first. */
export function parseCsv(text) {
  const rows = [[]];
  for (const [, cell, end] of text.matchAll(/("(?:[^"]|"")*"|[^,\n]*)([,\n])/g)) {
    rows.at(-1).push(cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);
    if (end === "\n") rows.push([]);
  }
  return rows.slice(1, -1).map((row) => Object.fromEntries(rows[0].map((name, column) => [name, row[column]])));
}

export function sizeOf(name) {
  return statSync(join(folder, name)).size;
}

export function readCsv(name) {
  return parseCsv(readFileSync(join(folder, name), "utf8"));
}

export const phone = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

/**
 * The test fails if the page logs an error or loads anything. The reader is far from UTC.
 * `name` may end in the "#" part of an address.
 */
export async function open(test, name, { browser, ...options } = {}) {
  if (!browser) chromium ??= await launchBrowser();
  const page = await (browser ?? chromium).newPage({
    viewport: { width: 1280, height: 900 },
    timezoneId: "Asia/Tokyo",
    ...options,
  });
  await page.addInitScript(recordCanvasText);
  const [file, choices = ""] = name.split("#");
  const address = pathToFileURL(join(folder, file)).href;
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("request", (request) => request.url().split("#")[0] !== address && problems.push(`loads ${request.url()}`));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(`${address}#${choices}`);
  await chartsDrawn(page);
  return page;
}

export function chart(page, name) {
  return page.locator(`[data-chart="${name}"]`);
}

/** The names of the charts that have coloured pixels. Axes and grids are grey. */
export function drawnCharts(page) {
  return page.$$eval("figure", (figures) =>
    figures
      .filter((figure) => {
        const canvas = figure.querySelector(".uplot canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some(
          (red, at) =>
            at % 4 === 0 &&
            data[at + 3] > 128 &&
            Math.max(Math.abs(red - data[at + 1]), Math.abs(red - data[at + 2])) > 70,
        );
      })
      .map((figure) => figure.dataset.chart),
  );
}

export async function viewOf(page, name) {
  return (await chart(page, name).getAttribute("data-view")).split(" ").map(Number);
}

/** Drags between two shares of a chart's width. */
export async function drag(page, name, from, to) {
  await chart(page, name).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await chart(page, name).locator(".u-over").boundingBox();
  await page.mouse.move(x + from * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + height / 2, { steps: 3 });
  await page.mouse.up();
  await chart(page, name).getByRole("button", { name: "Show all" }).waitFor();
}

/** The rows of a CSV file or the bytes of an image, with the name of the file as `fileName`. */
export async function saved(place, format) {
  const download = place.page().waitForEvent("download");
  await place.getByRole("button", { name: format, exact: true }).click();
  const bytes = readFileSync(await (await download).path());
  const content = format === "CSV" ? parseCsv(bytes.toString()) : bytes;
  return Object.defineProperty(content, "fileName", { value: (await download).suggestedFilename() });
}

// In the units of the summary's columns.
const unitSizes = {
  "": 1,
  "%": 0.01,
  s: 1,
  min: 60,
  h: 3600,
  days: 86400,
  W: 1e-3,
  kW: 1,
  Wh: 1e-3,
  kWh: 1,
  MWh: 1e3,
  "g CO₂": 1e-3,
  "kg CO₂": 1,
  "t CO₂": 1e3,
  "years/day": 1,
  "core h/year": 1,
  "core h": 1,
  "core-hours": 1,
  "MJ/year": 1e6,
};

/** That a text such as "1.25 MWh" is the value, rounded to the digits that it has, of which there are enough. */
export function assertShows(text, value, what) {
  const [, whole, decimals = "", unit] = text.match(/^([\d,]+)(?:\.(\d+))?\s*(.*)$/);
  const shown = Number(`${whole.replaceAll(",", "")}.${decimals}`);
  const error = Math.abs(shown - value / unitSizes[unit]);
  assert.ok(error <= 0.5001 * 10 ** -decimals.length && error <= 0.05 * shown, `${what}: ${text} is not ${value}`);
}

export function cells(page, column) {
  return page.locator(`#runs tbody [data-column="${column}"] > :first-child`).allTextContents();
}

export async function shownScenarios(page) {
  return (await cells(page, "scenario")).map(Number);
}

/** The mean of a figure over the seeds of each scenario. */
export function meansOf(summary, figure) {
  const seeds = summary.filter((run) => run.scenario === "0").length;
  const sums = [];
  for (const run of summary) sums[run.scenario] = (sums[run.scenario] ?? 0) + Number(run[figure]);
  return sums.map((sum) => sum / seeds);
}

export function assertClose(value, expected, what, tolerance = 1e-9) {
  assert.ok(
    Math.abs(value - expected) <= tolerance * Math.max(Math.abs(expected), 1),
    `${what}: ${value} is not ${expected}`,
  );
}

export const hostileName = '=1+1</script><!--<script>\u2028<img src=x onerror="document.title=1">&amp;,"ü';
