// Turns what a mouse or fingers do in a chart into pointing, choosing and zooming.

/**
 * Places are in the window's pixels.
 * @typedef {object} GestureTarget
 * @property {() => Span} view
 * @property {() => boolean} isZoomed
 * @property {(left: number) => number} shareAt How far along the horizontal axis a place is, from 0 to 1.
 * @property {(span: Span | null) => void} zoomTo
 * @property {(shares: Span | null) => void} shade Marks the stretch that a drag would zoom to.
 * @property {(event: PointerEvent | null) => boolean} pointAt Says whether that mark was pointed at already.
 * @property {() => (() => void) | null} choice What choosing the mark that is pointed at would do.
 */

const leastDrag_px = 6;
const doubleClick_ms = 500;

/**
 * A drag selects a stretch to zoom to; a finger that drags a zoomed chart moves it instead. Two fingers pinch. A click
 * chooses a mark. A finger cannot hover, so its first tap reads the mark, and its second chooses it.
 */
export class Gestures {
  /** Where each pointer that is down was when the gesture began, and is now. @type {Map<number, Span>} */
  #pointers = new Map();
  /** @type {Span} */
  #viewAtStart = [0, 1];
  #isDrag = false;
  #pendingChoice = 0;
  #target;

  /** @param {HTMLElement} area @param {GestureTarget} target */
  constructor(area, target) {
    this.#target = target;
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      // Zooming replaces the canvas under the pointer, so the area itself must get the rest of the gesture.
      area.setPointerCapture(event.pointerId);
      this.#begin(event);
    });
    area.addEventListener("pointermove", (event) => this.#move(event));
    area.addEventListener("pointerup", (event) => this.#end(event));
    area.addEventListener("pointercancel", () => this.#reset());
    area.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && target.pointAt(null));
    area.addEventListener("dblclick", () => {
      if (!target.isZoomed()) return;
      clearTimeout(this.#pendingChoice);
      target.zoomTo(null);
    });
  }

  /** @param {PointerEvent} event */
  #begin({ pointerId, clientX }) {
    for (const places of this.#pointers.values()) places[0] = places[1];
    this.#pointers.set(pointerId, [clientX, clientX]);
    this.#viewAtStart = this.#target.view();
    this.#isDrag = this.#pointers.size > 1;
    this.#target.shade(null);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const target = this.#target;
    const places = this.#pointers.get(event.pointerId);
    if (!places) {
      if (event.pointerType !== "touch") target.pointAt(event);
      return;
    }
    places[1] = event.clientX;
    this.#isDrag ||= Math.abs(places[1] - places[0]) > leastDrag_px;
    if (!this.#isDrag) return;
    const [one, other] = [...this.#pointers.values()].map((pair) => pair.map(target.shareAt));
    if (!other && !this.#pans(event)) {
      target.shade(this.#selection(places));
      return;
    }
    // What was under the fingers stays under them.
    const [from, to] = this.#viewAtStart;
    const apart = (/** @type {number} */ when) => (other ? Math.max(Math.abs(one[when] - other[when]), 0.05) : 1);
    const middle = (/** @type {number} */ when) => (one[when] + (other ?? one)[when]) / 2;
    const length = ((to - from) * apart(0)) / apart(1);
    const start = from + middle(0) * (to - from) - middle(1) * length;
    target.zoomTo([start, start + length]);
  }

  /** @param {PointerEvent} event */
  #end(event) {
    const target = this.#target;
    const places = this.#pointers.get(event.pointerId);
    const wasAlone = this.#pointers.size === 1;
    this.#reset();
    if (!places || !wasAlone) return;
    if (!this.#isDrag) {
      this.#click(event);
    } else if (!this.#pans(event)) {
      const [from, to] = this.#viewAtStart;
      const [first, last] = this.#selection(places).map((share) => from + share * (to - from));
      if (first < last) target.zoomTo([first, last]);
    }
  }

  /** @param {PointerEvent} event */
  #click(event) {
    const target = this.#target;
    const wasRead = target.pointAt(event);
    const choose = target.choice();
    clearTimeout(this.#pendingChoice);
    if (!choose || (event.pointerType === "touch" && !wasRead)) return;
    // In a zoomed chart this may be half of the double-click that shows all.
    this.#pendingChoice = setTimeout(choose, target.isZoomed() ? doubleClick_ms : 0);
  }

  /** @param {PointerEvent} event */
  #pans(event) {
    return event.pointerType === "touch" && this.#target.isZoomed();
  }

  /** @param {Span} places @returns {Span} */
  #selection(places) {
    const shares = places.map((left) => Math.min(Math.max(this.#target.shareAt(left), 0), 1));
    return [Math.min(...shares), Math.max(...shares)];
  }

  #reset() {
    this.#pointers.clear();
    this.#target.shade(null);
  }
}
