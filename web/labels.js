// Measures the text of charts, and makes it fit the room that there is. Sizes are in CSS pixels.

export const lineHeight = 15;
export const titleWeight = 600;

/** @param {number} size_px @param {number} weight */
export function chartFont(size_px, weight = 400) {
  return `${weight} ${Math.round(size_px)}px -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif`;
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string[]} texts */
export function widestOf(texts, weight = 400) {
  ruler.font = chartFont(12, weight);
  return texts.reduce((widest, text) => Math.max(widest, ruler.measureText(text).width), 0);
}

/** The whole text, in lines. Only a word that is wider than a line is broken. @param {string} text @param {number} width */
export function wrapped(text, width, weight = 400) {
  const fits = (/** @type {string} */ line) => widestOf([line.trimEnd()], weight) <= width;
  const lines = [""];
  for (const piece of text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines[lines.length - 1] + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

/** @param {string} text @param {number} width */
function withoutMiddle(text, width) {
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(letters.length >> 1, 20); kept > 0 && widestOf([shown]) > width; --kept) {
    shown = `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  }
  return shown;
}

/** Names of one line each. They are numbered if some would look alike. @param {string[]} texts @param {number} width */
export function shortened(texts, width) {
  const short = texts.map((text) => withoutMiddle(text, width));
  if (new Set(short).size === texts.length) return short;
  const room = width - widestOf([`${texts.length}: `]);
  return texts.map((text, index) => `${index + 1}: ${withoutMiddle(text, room)}`);
}
