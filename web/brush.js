// Draws in the units of a chart's axes. Sizes are in CSS pixels.
import { chartFont } from "./labels.js";

export class Brush {
  /** @type {[x: number, y: number, text: string, side: "right" | "above"][]} */
  #texts = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Record<string, string>} palette
   * @param {number} pixel The size of a CSS pixel on the canvas.
   * @param {(value: number) => number} toX
   * @param {(value: number) => number} toY
   */
  constructor(context, palette, pixel, toX = (x) => x, toY = (y) => y) {
    this.context = context;
    this.palette = palette;
    this.pixel = pixel;
    this.toX = toX;
    this.toY = toY;
  }

  /** @param {number} x @param {number} y @param {string} colour @param {number} radius @param {LegendEntry["shape"]} shape */
  dot(x, y, colour, radius, shape = "dot") {
    const [context, left, top, size] = [this.context, this.toX(x), this.toY(y), radius * this.pixel];
    context.fillStyle = context.strokeStyle = this.palette[colour];
    // Thousands of squares draw several times faster than circles, and look the same at this size.
    if (radius < 2 && shape === "dot") {
      context.fillRect(left - size, top - size, 2 * size, 2 * size);
      return;
    }
    context.lineWidth = 1.5 * this.pixel;
    context.beginPath();
    if (shape === "cross") {
      for (const up of [size, -size]) {
        context.moveTo(left - size, top - up);
        context.lineTo(left + size, top + up);
      }
    } else if (shape === "diamond") {
      for (const [across, up] of [
        [1, 0],
        [0, 1],
        [-1, 0],
        [0, -1],
      ])
        context.lineTo(left + across * size, top + up * size);
    } else {
      context.arc(left, top, size, 0, 2 * Math.PI);
    }
    if (shape === "ring" || shape === "cross") context.stroke();
    else context.fill();
  }

  /** @param {[number, number][]} points @param {string} colour @param {number} width @param {boolean} isDashed */
  line(points, colour, width = 1.5, isDashed = false) {
    const context = this.context;
    context.strokeStyle = this.palette[colour];
    context.lineWidth = width * this.pixel;
    context.setLineDash(isDashed ? [5 * this.pixel, 4 * this.pixel] : []);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(this.toX(x), this.toY(y));
    context.stroke();
    context.setLineDash([]);
  }

  /** At least a pixel wide and high, unless it is empty. @param {Span} across @param {Span} up @param {string} colour */
  box(across, up, colour, opacity = 1) {
    if (across[0] === across[1] || up[0] === up[1]) return;
    const [left, top] = [this.toX(across[0]), this.toY(up[1])];
    const [width, height] = [this.toX(across[1]) - left, this.toY(up[0]) - top];
    this.context.fillStyle = this.palette[colour];
    this.context.globalAlpha = opacity;
    this.context.fillRect(left, top, Math.max(width, this.pixel), Math.max(height, this.pixel));
    this.context.globalAlpha = 1;
  }

  /** @param {HTMLCanvasElement} image @param {Span} across @param {Span} up */
  image(image, across, up) {
    const [left, top] = [this.toX(across[0]), this.toY(up[1])];
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(image, left, top, this.toX(across[1]) - left, this.toY(up[0]) - top);
  }

  /** Beside a point, or above it. @param {number} x @param {number} y @param {string} text @param {"right" | "above"} side */
  text(x, y, text, side) {
    this.#texts.push([x, y, text, side]);
  }

  /**
   * Shapes are cut off at the edge of the plot, but a number that is cut reads as another. So texts are written last,
   * whole and within the canvas, for the points that are in view.
   * @param {Span} across
   */
  writeTexts([from, to]) {
    const context = this.context;
    context.font = chartFont(12 * this.pixel);
    context.fillStyle = this.palette.ink;
    context.textAlign = "left";
    const gap = 7 * this.pixel;
    for (const [x, y, text, side] of this.#texts.filter(([x]) => x >= from && x <= to)) {
      const { width } = context.measureText(text);
      const left = Math.min(this.toX(x) + (side === "right" ? gap : -width / 2), context.canvas.width - width - 1);
      context.textBaseline = side === "right" ? "middle" : "bottom";
      context.fillText(text, Math.max(left, 0), this.toY(y) - (side === "right" ? 0 : gap / 2));
    }
  }

  /** A legend's sample, around a point of the canvas. @param {number} x @param {number} y @param {LegendEntry} entry */
  swatch(x, y, { colour, shape }) {
    const half = 6 * this.pixel;
    if (shape === "line" || shape === "faint") {
      this.box([x - half, x + half], [y + half / 4, y - half / 4], colour, shape === "faint" ? paleOpacity : 1);
    } else if (shape === "whisker") {
      this.box([x - half / 6, x + half / 6], [y + half, y - half], colour);
    } else if (shape && shape !== "pale") {
      this.dot(x, y, colour, shape === "dot" ? 4 : 5, shape);
    } else {
      this.box([x - half, x + half], [y + half, y - half], colour, shape === "pale" ? paleOpacity : 1);
    }
  }
}

export const paleOpacity = 0.35;
