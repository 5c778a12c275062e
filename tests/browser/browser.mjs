// Starts the machine's own Chromium or Firefox, without their background traffic.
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

function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

function playwright() {
  return createRequire(new URL("../../web/package.json", import.meta.url))("playwright-core");
}

/** The program that RACKCAST_BROWSER names, or else a Chromium on the PATH. */
export function findBrowser() {
  return process.env.RACKCAST_BROWSER || findOnPath("chromium", "chromium-browser", "google-chrome");
}

export function findFirefox() {
  return findOnPath("firefox-esr", "firefox");
}

export function launchFirefox() {
  return playwright().firefox.launch({
    // This channel drives an ordinary Firefox through WebDriver BiDi, where the default needs a patched one.
    channel: "moz-firefox",
    executablePath: findFirefox(),
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "app.normandy.enabled": false,
      "dom.push.connection.enabled": false,
      "media.gmp-manager.updateEnabled": false,
    },
  });
}

export function launchBrowser() {
  return playwright().chromium.launch({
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
