// Each kind of page on a phone, on paper and in a saved image.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fittingTexts } from "./canvas_text.mjs";
import { everyKindOfPage } from "./examples.mjs";
import { chart, open, phone, saved, viewOf } from "./support.mjs";

const pages = everyKindOfPage();

/** The text of whatever reaches beyond the window, or beyond the card or table that it is in. */
function cutTexts(page) {
  return page.$$eval("th, td, data, .card, figure, select, button, code, canvas", (elements) =>
    elements
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        const frame = (
          element.parentElement.closest(".card, .scroll, figure") ?? document.body
        ).getBoundingClientRect();
        return width > 0 && (left < frame.left - 1 || right > Math.min(frame.right, innerWidth) + 1);
      })
      .map((element) => element.textContent || element.tagName),
  );
}

for (const [kind, file] of Object.entries(pages)) {
  test(`${kind}: at 390 px nothing is cut, and every value is in view with the name of its row`, async (t) => {
    const page = await open(t, file, phone);
    await fittingTexts(page);
    await page.evaluate(() => {
      for (const details of document.querySelectorAll("details")) details.open = true;
    });
    await page.waitForFunction(() =>
      [...document.querySelectorAll(".scroll")].every((frame) => frame.scrollWidth <= frame.clientWidth),
    );
    assert.deepEqual(await cutTexts(page), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  });

  test(`${kind}: the labels fit on a desktop, and from its dark theme the page prints light and within A4`, async (t) => {
    const page = await open(t, file, { colorScheme: "dark" });
    await fittingTexts(page);
    await page.pdf({ format: "A4" });
    await fittingTexts(page);

    // The same layout, where it can be measured: A4 less the margins is 703 by 1,032 CSS pixels.
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 703, height: 1032 });
    assert.deepEqual(await cutTexts(page), []);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).color), "rgb(24, 33, 47)");
    const blocks = await page.$$eval("figure, .card", (elements) =>
      elements.map((element) => {
        const picture = element.querySelector(".printed canvas");
        return {
          ...element.getBoundingClientRect().toJSON(),
          isUnbroken: getComputedStyle(element).breakInside === "avoid",
          corner: element.matches("figure") ? [...picture.getContext("2d").getImageData(0, 0, 1, 1).data].join() : null,
          shownCanvases: [...element.querySelectorAll("canvas")].filter((canvas) => canvas.checkVisibility()).length,
        };
      }),
    );
    for (const [index, block] of blocks.entries()) {
      assert.ok(block.isUnbroken && block.height < 1032);
      if (block.corner) assert.deepEqual([block.corner, block.shownCanvases], ["255,255,255,255", 1]);
      const before = blocks[index - 1];
      assert.ok(!before || before.bottom <= block.top || before.right <= block.left, `block ${index} overlaps`);
    }
  });
}

test("core hours of six digits and the variants' names are whole, on a phone and in an image", async (t) => {
  const page = await open(t, pages.forecast, phone);
  await fittingTexts(page);
  await chart(page, "range").getByLabel("Figure").selectOption("Billed core-hours");
  const medians = await page.locator('tr[data-figure="Billed_core_hours"] data').allTextContents();
  assert.match(medians[0], /^\d{3},\d{3} core h$/);
  for (const save of [false, true]) {
    if (save) await saved(chart(page, "range"), "PNG");
    const text = (await fittingTexts(page)).join(" ").replace(/\s/g, "");
    for (const median of medians) assert.ok(text.includes(median.replace(/\s/g, "")), median);
    const names = text.match(/Variant\d:PROCESSORS\d+,POST.WALLCLOCK0\d:00,SIM.WALLCLOCK0\d:0\d/g);
    assert.equal(new Set(names.map((name) => name.slice("Variant0".length))).size, 8);
  }
});

/** Each finger goes from one share of the chart's width to another. */
async function touch(page, name, ...fingers) {
  await chart(page, name).locator(".plot").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await chart(page, name).locator(".u-over").boundingBox();
  const session = await page.context().newCDPSession(page);
  const send = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const at = (part) =>
    fingers.map(([from, to], id) => ({ id, x: x + (from + part * (to - from)) * width, y: y + height / 2 }));
  await send("touchStart", at(0));
  for (const part of [0.25, 0.5, 0.75, 1]) await send("touchMove", at(part));
  await send("touchEnd", []);
}

test("fingers and buttons zoom and move the charts", async (t) => {
  const page = await open(t, pages.run, phone);
  const [from, to] = await viewOf(page, "power");
  const shares = async () => (await viewOf(page, "tasks")).map((time_s) => ((time_s - from) / (to - from)).toFixed(2));
  await touch(page, "power", [0.4, 0.25], [0.6, 0.75]);
  assert.deepEqual(await shares(), ["0.30", "0.70"]);
  await chart(page, "power").getByRole("button", { name: "Show all" }).tap();
  await touch(page, "power", [0.2, 0.6]);
  assert.deepEqual(await shares(), ["0.20", "0.60"]);
  await touch(page, "power", [0.75, 0.25]);
  assert.deepEqual(await shares(), ["0.40", "0.80"]);
  await chart(page, "power").getByRole("button", { name: "Zoom in" }).tap();
  assert.deepEqual(await shares(), ["0.50", "0.70"]);
  await chart(page, "power").getByRole("button", { name: "Zoom out" }).tap();
  assert.deepEqual(await shares(), ["0.40", "0.80"]);
  await fittingTexts(page);
});

test("a first tap reads a dot, and a second opens its run", async (t) => {
  const page = await open(t, `${pages.seeds}#filter=scenario%3D3`, phone);
  await chart(page, "trade-off").locator(".u-over").tap();
  assert.match(await chart(page, "trade-off").locator(".tip").innerText(), /^Scenario 3/);
  assert.equal(await page.evaluate(() => document.activeElement.tagName), "DIV");
  await chart(page, "trade-off").locator(".u-over").tap();
  await page.locator("#detail select:focus").waitFor();
});
