// Usage: node open_pages.mjs PAGE... Prints, as a JSON list, the median seconds until each page's charts are drawn,
// or null if there is no browser.
import { pathToFileURL } from "node:url";
import { chartsDrawn, findBrowser, launchBrowser } from "../tests/browser/browser.mjs";

const rounds = 5;

async function secondsToOpen(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
  await chartsDrawn(page);
  const milliseconds = await page.evaluate(() => performance.now());
  await page.close();
  return milliseconds / 1000;
}

async function medianSeconds(files) {
  const browser = await launchBrowser();
  const times = files.map(() => []);
  await secondsToOpen(browser, files[0]);
  for (let round = 0; round < rounds; ++round) {
    for (const [index, file] of files.entries()) times[index].push(await secondsToOpen(browser, file));
  }
  await browser.close();
  return times.map((seconds) => seconds.sort((one, other) => one - other)[(rounds - 1) / 2]);
}

console.log(JSON.stringify(findBrowser() ? await medianSeconds(process.argv.slice(2)) : null));
