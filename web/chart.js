// A chart on the page: its heading, legend and buttons, its tip, and what the keyboard does in it.
import { Brush } from "./brush.js";
import { button, el, fill, note } from "./dom.js";
import { Gestures } from "./gestures.js";
import { pagePalette } from "./palette.js";
import { chartPicture } from "./picture.js";
import { legendOf, makePlot } from "./plot.js";
import { saveCsv, saveImage } from "./save.js";
import { spanWithin, Zoom } from "./zoom.js";

const chartKeys = "Arrow keys read the values, plus and minus zoom, and Escape shows all.";
const printedWidth_px = 760;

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
  #selection = el("div", { class: "selection", hidden: "" });
  #tip = el("div", { class: "tip", role: "status" });
  #printed = el("div", { class: "printed" });
  #reset = button("Show all", () => this.#showAll(), { hidden: "" });
  #zoomOut = button("−", () => this.#zoomBy(2), { "aria-label": "Zoom out" });

  /** @param {string} name For its files. @param {string} title @param {{zoom?: Zoom, controls?: Child[], subject?: Subject}} options */
  constructor(name, title, { zoom = new Zoom(name), controls = [], subject } = {}) {
    this.#zoom = zoom;
    this.#area = el("div", { class: "plot", tabindex: 0, role: "application", "aria-label": `${title}. ${chartKeys}` });
    this.element = el(
      "figure",
      { "data-chart": name },
      el("figcaption", {}, el("h3", {}, title), this.#actions(name, title, subject)),
      this.#note,
      controls.length > 0 && el("div", { class: "controls" }, ...controls),
      this.#legend,
      this.#area,
      this.#printed,
    );
    this.#listen();
  }

  /** @param {Drawing} drawing @param {string} meaning */
  show(drawing, meaning) {
    const hasOtherAxis = this.#drawing && this.#drawing.x.label !== drawing.x.label;
    this.#drawing = drawing;
    this.#mark = -1;
    this.#note.textContent = meaning;
    this.#area.style.height = `${drawing.height ?? 300}px`;
    if (hasOtherAxis) this.#zoom.show(null);
    else this.#render();
    return this.element;
  }

  /** @param {string} name @param {string} title @param {Subject | undefined} subject */
  #actions(name, title, subject) {
    const fileName = () => [name, this.#drawing?.topic].filter(Boolean).join("-");
    const saveRows = () => {
      const [min, max] = this.#zoomed() ?? [-Infinity, Infinity];
      /** @type {IsInView} */
      const isInView = (from, to = from) => (from < to ? to > min && from < max : from >= min && from <= max);
      if (this.#drawing) saveCsv(fileName(), this.#drawing.rows(isInView), subject);
    };
    const savePicture = () => this.#drawing && saveImage(fileName(), title, this.#drawing, this.#across(), subject);
    return el(
      "div",
      { class: "actions" },
      this.#reset,
      this.#zoomOut,
      button("+", () => this.#zoomBy(0.5), { "aria-label": "Zoom in" }),
      button("CSV", saveRows, { title: "Save the data that is in view" }),
      button("PNG", savePicture, { title: "Save this chart as an image" }),
    );
  }

  #listen() {
    this.#area.addEventListener("keydown", (event) => this.#onKey(event));
    this.#area.addEventListener("blur", () => this.#point(-1));
    this.element.addEventListener("repaint", () => this.#render());
    this.element.addEventListener("print", () =>
      fill(this.#printed, this.#drawing && chartPicture(this.#drawing, this.#across(), printedWidth_px)),
    );
    this.#zoom.addEventListener("change", () => this.#render());
    new Gestures(this.#area, {
      view: () => this.#across(),
      isZoomed: () => this.#zoomed() !== null,
      shareAt: (left) => {
        const box = (this.#plot?.over ?? this.#area).getBoundingClientRect();
        return (left - box.left) / box.width;
      },
      zoomTo: (span) => {
        this.#mark = -1;
        this.#zoomTo(span);
      },
      shade: (shares) => {
        this.#selection.hidden = !shares;
        if (shares) this.#selection.style.inset = `0 ${100 - 100 * shares[1]}% 0 ${100 * shares[0]}%`;
      },
      pointAt: (event) => {
        const before = this.#mark;
        this.#point(event ? this.#markAt(event) : -1);
        return this.#mark === before;
      },
      choice: () => {
        const [mark, choose] = [this.#mark, this.#drawing?.marks.choose];
        return choose && mark >= 0 ? () => choose(mark) : null;
      },
    });
    const isResized = () => this.#area.clientWidth !== this.#width && this.#area.clientWidth > 0;
    // Drawing changes the height, which must not happen while sizes are being reported.
    new ResizeObserver(() => isResized() && setTimeout(() => isResized() && this.#render())).observe(this.#area);
  }

  #zoomed() {
    return this.#drawing && this.#zoom.on(this.#drawing.x);
  }

  /** @returns {Span} */
  #across() {
    return this.#zoomed() ?? this.#drawing?.x.span([0, 0]) ?? [0, 1];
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
    this.#reset.hidden = this.#zoomOut.disabled = this.#zoomed() === null;
    const plot = makePlot(this.#drawing, this.#across(), { width: this.#width, scale: 1, palette }, this.#area);
    this.#plot = plot;
    this.#area.style.height = `${plot.height}px`;
    this.#tip.hidden = this.#pointer.hidden = true;
    plot.over.append(this.#selection, this.#pointer, this.#tip);
    plot.hooks.ready = [() => this.#point(document.activeElement === this.#area ? this.#mark : -1)];
    this.element.dataset.view = this.#across().join(" ");
  }

  /** @param {Span | null} span */
  #zoomTo(span) {
    this.#zoom.show(span && this.#drawing && spanWithin(span, this.#drawing.x));
  }

  /** Around the mark that is being read, if there is one. @param {number} factor Of the length in view. */
  #zoomBy(factor) {
    const [from, to] = this.#across();
    const centre = this.#mark >= 0 && this.#drawing ? this.#drawing.marks.at(this.#mark)[0] : (from + to) / 2;
    this.#zoomTo([centre - (factor * (to - from)) / 2, centre + (factor * (to - from)) / 2]);
  }

  /** -1 for none. @param {PointerEvent} event */
  #markAt({ clientX, clientY }) {
    const [plot, marks] = [this.#plot, this.#drawing?.marks];
    if (!plot || !marks || marks.count === 0) return -1;
    const box = plot.over.getBoundingClientRect();
    const [left, top] = [clientX - box.left, clientY - box.top];
    if (left < 0 || left > box.width || top < 0 || top > box.height) return -1;
    return marks.find?.(plot.posToVal(left, "x"), plot.posToVal(top, "y")) ?? nearestMark(plot, marks, left, top);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const marks = this.#drawing?.marks;
    if (!marks || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = marks.rowLength ?? 1;
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row, Home: -Infinity, End: Infinity };
    const step = steps[event.key];
    if (step !== undefined) this.#step(marks, step * (event.shiftKey ? 10 : 1));
    else if (event.key === "+" || event.key === "=") this.#zoomBy(0.5);
    else if (event.key === "-") this.#zoomBy(2);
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
