// Starts the machine's own Chromium, without its background traffic.
import { accessSync, constants } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";

function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The program that RACKCAST_BROWSER names, or else a Chromium on the PATH. */
export function findBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const files = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.RACKCAST_BROWSER || files.find(isProgram);
}

export function launchBrowser() {
  const { chromium } = createRequire(new URL("../../web/package.json", import.meta.url))("playwright-core");
  return chromium.launch({
    executablePath: findBrowser(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Waits until every chart of a report has been drawn. */
export function chartsDrawn(page) {
  return page.waitForFunction(() => {
    const charts = [...document.querySelectorAll("figure")];
    return document.querySelector("footer") && charts.every((chart) => chart.querySelector(".u-over")?.clientWidth > 0);
  });
}
