// Watches the text that a page writes on its canvases, which the document does not show.
import assert from "node:assert/strict";

/** Runs in the page before its own script. `window.writtenTexts` then has the texts of each canvas, with their boxes. */
export function recordCanvasText() {
  window.writtenTexts = new Map();
  const prototype = CanvasRenderingContext2D.prototype;
  const before = (name, action) => {
    const original = prototype[name];
    prototype[name] = function (...values) {
      action(this, ...values);
      return original.apply(this, values);
    };
  };
  // For the present state of a context and each saved one, whether it has a clipping path.
  const clips = new WeakMap();
  const clipsOf = (context) => clips.get(context) ?? clips.set(context, [false]).get(context);
  before("save", (context) => clipsOf(context).push(clipsOf(context).at(-1)));
  before("restore", (context) => clipsOf(context).pop());
  before("clip", (context) => clipsOf(context).splice(-1, 1, true));
  before("fillText", (context, text, x, y) => {
    const size = context.measureText(text);
    const matrix = context.getTransform();
    const corners = [x - size.actualBoundingBoxLeft, x + size.actualBoundingBoxRight].flatMap((across) =>
      [y - size.actualBoundingBoxAscent, y + size.actualBoundingBoxDescent].map((down) =>
        matrix.transformPoint({ x: across, y: down }),
      ),
    );
    const [xs, ys] = ["x", "y"].map((axis) => corners.map((corner) => corner[axis]));
    const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    const texts = window.writtenTexts.get(context.canvas) ?? new Map();
    const isTilted = Math.abs(matrix.a * matrix.b) > 1e-6;
    if (text) texts.set(`${text} ${box}`, { text, box, isTilted, isClipped: clipsOf(context).at(-1) });
    window.writtenTexts.set(context.canvas, texts);
  });
}

/** The texts that were written since the last call. Each must be whole, within its canvas, and clear of the others. */
export async function fittingTexts(page) {
  const canvases = await page.evaluate(() => {
    const written = [...window.writtenTexts].map(([{ width, height }, texts]) => ({
      width,
      height,
      texts: [...texts.values()],
    }));
    window.writtenTexts.clear();
    return written;
  });
  if ((await page.locator("figure").count()) > 0) assert.notEqual(canvases.length, 0, "nothing was written");
  for (const { width, height, texts } of canvases) {
    for (const [index, { text, box, isTilted, isClipped }] of texts.entries()) {
      const [left, top, right, bottom] = box;
      assert.ok(!isClipped && left >= 0 && top >= 0 && right <= width && bottom <= height, `"${text}" is cut: ${box}`);
      for (const other of isTilted ? [] : texts.slice(0, index).filter((known) => !known.isTilted)) {
        const isApart = other.box[2] <= left || other.box[0] >= right || other.box[3] <= top || other.box[1] >= bottom;
        assert.ok(isApart, `"${text}" overlaps "${other.text}"`);
      }
    }
    const tilted = texts.filter(({ isTilted }) => isTilted).map(({ text }) => text);
    assert.equal(new Set(tilted).size, tilted.length, `names look alike: ${tilted}`);
  }
  return canvases.flatMap(({ texts }) => texts.map(({ text }) => text));
}
