// Builds the document. Text always goes in as text, never as markup.
import { recalled, remember } from "./address.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | null | undefined>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/** @template {Element} Parent @param {Parent} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return parent;
}

/** @param {string} text @param {() => void} action @param {Record<string, string>} attributes */
export function button(text, action, attributes = {}) {
  const element = el("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} label @param {string[]} choices @param {number} chosen @param {(index: number) => void} onChoice */
export function chooser(label, choices, chosen, onChoice) {
  const select = el("select", { "aria-label": label }, ...choices.map((text) => el("option", {}, text)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => onChoice(select.selectedIndex));
  return el("label", {}, el("span", {}, label), select);
}

/**
 * A choice among items, which the address keeps under `key`.
 * @template {{label: string}} Item
 * @param {string} key @param {string} label @param {Item[]} items @param {() => void} onChoice @param {Item} first
 */
export function keptChoice(key, label, items, onChoice, first = items[0]) {
  const item = items.find((known) => known.label === recalled(key)) ?? first;
  const labels = items.map((known) => known.label);
  const choice = {
    item,
    element: chooser(label, labels, items.indexOf(item), (index) => {
      choice.item = items[index];
      remember(key, choice.item === first ? null : choice.item.label);
      onChoice();
    }),
  };
  return choice;
}

/** @param {string} id @param {string} heading @param {Child[]} children */
export function section(id, heading, ...children) {
  return el("section", { id }, el("h2", {}, heading), ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return el("p", { class: "note" }, ...children);
}

/** Says how to use the page, which is of no use on paper. @param {string} text */
export function hint(text) {
  return el("span", { class: "hint" }, ` ${text}`);
}

/** A headline figure. @param {string} key @param {string} label @param {Child} value @param {Child[]} lines */
export function card(key, label, value, ...lines) {
  const details = lines.map((line) => line && el("p", {}, line));
  return el(
    "div",
    { class: "card", "data-figure": key },
    el("h3", {}, label),
    el("div", { class: "value" }, value),
    ...details,
  );
}
