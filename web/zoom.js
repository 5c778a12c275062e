// The stretch of a horizontal axis that is in view. Charts that share one zoom together.
import { recalled, remember } from "./address.js";

export class Zoom extends EventTarget {
  /** @type {Span | null} */
  #wanted = null;
  #key;

  /** @param {string} name Under which the address keeps it. */
  constructor(name) {
    super();
    this.#key = `zoom.${name}`;
    const [from, to] = (recalled(this.#key) ?? "").split("_").map(Number);
    if (from < to && Number.isFinite(to - from)) this.#wanted = [from, to];
  }

  /** @param {Span | null} span Null shows all. */
  show(span) {
    this.#wanted = span;
    remember(this.#key, span?.join("_") ?? null);
    this.dispatchEvent(new Event("change"));
  }

  /** What is in view of an axis, or null if that is all of it. @param {Axis} axis */
  on(axis) {
    return this.#wanted && spanWithin(this.#wanted, axis);
  }
}

/** The nearest span that lies on an axis and is long enough to draw. @param {Span} span @param {Axis} axis @returns {Span | null} */
export function spanWithin([from, to], axis) {
  const [min, max] = axis.span([0, 0]);
  const least = Math.max((max - min) / 1e5, Math.abs(max) / 1e12, axis.isDate || axis.names ? 1 : 0);
  const length = Math.max(to - from, least);
  const start = Math.min(Math.max(from, min), max - length);
  return length >= (max - min) * 0.999 ? null : [start, start + length];
}
