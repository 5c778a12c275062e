// A chart on the page: its heading, legend and buttons, and what the pointer and the keyboard do in it.
import { Brush } from "./brush.js";
import { button, el, fill, note } from "./dom.js";
import { pagePalette } from "./palette.js";
import { legendOf, makePlot } from "./plot.js";
import { saveCsv, saveImage } from "./save.js";

/** The stretch of a horizontal axis that is in view. Charts that share one zoom together. */
export class Zoom extends EventTarget {
  /** @type {Span | null} */
  span = null;

  /** @param {Span | null} span */
  show(span) {
    this.span = span;
    this.dispatchEvent(new Event("change"));
  }
}

const chartKeys = "Arrow keys read the values, plus and minus zoom, and Escape shows all.";

export class Chart {
  /** @type {uPlot | null} */
  #plot = null;
  /** @type {Drawing | null} */
  #drawing = null;
  #mark = -1;
  #width = 0;
  #zoom;
  #area;
  #note = note();
  #legend = el("ul", { class: "legend" });
  #pointer = el("div", { class: "pointer" });
  #tip = el("div", { class: "tip", role: "status" });
  #reset = button("Show all", () => this.#showAll(), { hidden: "" });

  /** @param {string} name For its files. @param {string} title @param {{zoom?: Zoom, controls?: Child[]}} options */
  constructor(name, title, { zoom = new Zoom(), controls = [] } = {}) {
    this.#zoom = zoom;
    this.#area = el("div", { class: "plot", tabindex: 0, role: "application", "aria-label": `${title}. ${chartKeys}` });
    const actions = el(
      "div",
      { class: "actions" },
      this.#reset,
      button("CSV", () => this.#drawing && saveCsv(name, this.#drawing.rows()), {
        title: "Save the data of this chart",
      }),
      button("PNG", () => this.#drawing && saveImage(name, this.#drawing, this.#across()), {
        title: "Save this chart as an image",
      }),
    );
    this.element = el(
      "figure",
      { "data-chart": name },
      el("figcaption", {}, el("h3", {}, title), actions),
      this.#note,
      controls.length > 0 && el("div", { class: "controls" }, ...controls),
      this.#legend,
      this.#area,
    );
    this.#area.addEventListener("keydown", (event) => this.#onKey(event));
    this.#area.addEventListener("dblclick", () => zoom.show(null));
    this.#area.addEventListener("click", () => this.#mark >= 0 && this.#drawing?.marks.choose?.(this.#mark));
    this.#area.addEventListener("blur", () => this.#point(-1));
    this.element.addEventListener("repaint", () => this.#render());
    zoom.addEventListener("change", () => this.#render());
    new ResizeObserver(() => {
      // Drawing changes the height, which must not happen while sizes are being reported.
      if (this.#area.clientWidth !== this.#width)
        setTimeout(() => this.#area.clientWidth !== this.#width && this.#render());
    }).observe(this.#area);
  }

  /** @param {Drawing} drawing @param {string} meaning */
  show(drawing, meaning, keepsZoom = false) {
    this.#drawing = drawing;
    this.#mark = -1;
    this.#note.textContent = meaning;
    this.#area.style.height = `${drawing.height ?? 300}px`;
    if (this.#zoom.span && !keepsZoom) this.#zoom.show(null);
    else this.#render();
    return this.element;
  }

  /** @returns {Span} */
  #across() {
    return this.#zoom.span ?? this.#whole();
  }

  /** @returns {Span} */
  #whole() {
    return this.#drawing?.x.span([0, 0]) ?? [0, 1];
  }

  #showAll() {
    this.#zoom.show(null);
    this.#area.focus({ preventScroll: true });
  }

  #render() {
    this.#plot?.destroy();
    this.#plot = null;
    this.#width = this.#area.clientWidth;
    if (!this.#drawing || this.#width === 0) return;
    const palette = pagePalette();
    fill(this.#legend, ...legendOf(this.#drawing).map((entry) => legendItem(entry, palette)));
    this.#reset.hidden = this.#zoom.span === null;
    this.#plot = makePlot(this.#drawing, this.#across(), { width: this.#width, scale: 1, palette }, this.#area, {
      setSelect: [(plot) => this.#onDrag(plot)],
      setCursor: [(plot) => this.#onPointer(plot)],
      ready: [() => this.#point(document.activeElement === this.#area ? this.#mark : -1)],
    });
    this.#plot.over.append(this.#pointer, this.#tip);
    this.element.dataset.view = this.#across().join(" ");
  }

  /** @param {uPlot} plot */
  #onDrag(plot) {
    const { left, width } = plot.select;
    /** @type {Span} */
    const span = [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")];
    this.#mark = -1;
    if (width > 0) setTimeout(() => this.#zoomTo(span));
  }

  /** Stays within the whole. @param {Span} span */
  #zoomTo([from, to]) {
    const [min, max] = this.#whole();
    const least = Math.max((max - min) / 1e5, Math.abs(max) / 1e12, this.#drawing?.x.isDate ? 1 : 0);
    const length = Math.max(to - from, least);
    const start = Math.min(Math.max(from, min), max - length);
    this.#zoom.show(length >= (max - min) * 0.999 ? null : [start, start + length]);
  }

  /** @param {uPlot} plot */
  #onPointer(plot) {
    const { left = -1, top = -1, event } = plot.cursor;
    const marks = this.#drawing?.marks;
    if (!marks || !event) return;
    if (left < 0) this.#point(-1);
    else
      this.#point(
        marks.find?.(plot.posToVal(left, "x"), plot.posToVal(top, "y")) ?? nearestMark(plot, marks, left, top),
      );
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const marks = this.#drawing?.marks;
    if (!marks || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = marks.rowLength ?? 1;
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row, Home: -Infinity, End: Infinity };
    const step = steps[event.key];
    const [from, to] = this.#across();
    const centre = this.#mark >= 0 ? marks.at(this.#mark)[0] : (from + to) / 2;
    if (step !== undefined) this.#step(marks, step * (event.shiftKey ? 10 : 1));
    else if (event.key === "+" || event.key === "=") this.#zoomTo([centre - (to - from) / 4, centre + (to - from) / 4]);
    else if (event.key === "-") this.#zoomTo([centre - (to - from), centre + (to - from)]);
    else if (event.key === "Escape") this.#zoom.show(null);
    else if (event.key === "Enter" && this.#mark >= 0) marks.choose?.(this.#mark);
    else return;
    event.preventDefault();
  }

  /** The view follows a mark that lies outside it. @param {Marks} marks @param {number} step */
  #step(marks, step) {
    if (marks.count === 0) return;
    const [from, to] = this.#across();
    const isFirst = this.#mark < 0 && Number.isFinite(step);
    this.#mark = isFirst ? 0 : Math.min(Math.max(this.#mark + step, 0), marks.count - 1);
    while (isFirst && this.#mark < marks.count - 1 && marks.at(this.#mark)[0] < from) ++this.#mark;
    const [x] = marks.at(this.#mark);
    if (x < from || x > to) this.#zoomTo([x - (to - from) / 2, x + (to - from) / 2]);
    else this.#point(this.#mark);
  }

  /** @param {number} mark */
  #point(mark) {
    const [plot, marks] = [this.#plot, this.#drawing?.marks];
    this.#mark = mark;
    this.#tip.hidden = this.#pointer.hidden = mark < 0;
    this.#area.classList.toggle("chooses", mark >= 0 && marks?.choose !== undefined);
    if (!plot || !marks || mark < 0) return;
    const [x, y] = marks.at(mark);
    const width = plot.over.clientWidth;
    const left = Math.min(Math.max(plot.valToPos(x, "x"), 0), width);
    const top = y === null ? 0 : plot.valToPos(y, "y");
    this.#pointer.classList.toggle("rule", y === null);
    Object.assign(this.#pointer.style, { left: `${left}px`, top: `${top}px` });
    fill(this.#tip, ...marks.lines(mark).map((line) => el("div", {}, line)));
    const beside = left > width / 2 ? left - this.#tip.offsetWidth - 12 : left + 12;
    this.#tip.style.left = `${Math.max(Math.min(beside, width - this.#tip.offsetWidth), -plot.over.offsetLeft)}px`;
    this.#tip.style.top = `${Math.max(top - this.#tip.offsetHeight - 8, 0)}px`;
  }
}

/** @param {uPlot} plot @param {Marks} marks @param {number} left @param {number} top */
function nearestMark(plot, marks, left, top) {
  let [nearest, least] = [-1, 40];
  for (let mark = 0; mark < marks.count; ++mark) {
    const [x, y] = marks.at(mark);
    const distance = Math.hypot(plot.valToPos(x, "x") - left, y === null ? 0 : plot.valToPos(y, "y") - top);
    if (distance < least) [nearest, least] = [mark, distance];
  }
  return nearest;
}

/** @param {LegendEntry} entry @param {Record<string, string>} palette */
function legendItem(entry, palette) {
  const swatch = el("canvas", { width: 28, height: 28, "aria-hidden": "true" });
  new Brush(/** @type {CanvasRenderingContext2D} */ (swatch.getContext("2d")), palette, 2).swatch(14, 14, entry);
  return el("li", {}, swatch, entry.label);
}
