import assert from "node:assert/strict";
import { test } from "node:test";
import { findFirefox, launchFirefox } from "./browser.mjs";
import { fittingTexts } from "./canvas_text.mjs";
import { everyKindOfPage } from "./examples.mjs";
import { drawnCharts, open } from "./support.mjs";

test("Firefox", { skip: !findFirefox() && "there is no Firefox on the PATH" }, async (all) => {
  const browser = await launchFirefox();
  all.after(() => browser.close());
  for (const [kind, file] of Object.entries(everyKindOfPage())) {
    await all.test(`${kind}: the page opens without an error, and draws every chart`, async (t) => {
      const page = await open(t, file, { browser });
      assert.equal((await drawnCharts(page)).length, await page.locator("figure").count());
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      await fittingTexts(page);
    });
  }
});
