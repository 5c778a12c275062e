// Builds the document. Text always goes in as text, never as markup.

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

/** @param {string} id @param {string} heading @param {Child[]} children */
export function section(id, heading, ...children) {
  return el("section", { id }, el("h2", {}, heading), ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return el("p", { class: "note" }, ...children);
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

/** @param {string} label @param {HTMLTableElement} table */
export function scrollable(label, table) {
  return el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, table);
}

/**
 * @param {string} label
 * @param {string[]} headings
 * @param {string} alignment "l" or "r" for each column; the last stands for the rest.
 * @param {{key?: string, cells: Child[]}[]} rows
 */
export function plainTable(label, headings, alignment, rows) {
  const side = (/** @type {number} */ column) => ((alignment[column] ?? alignment.at(-1)) === "r" ? "number" : null);
  const head = el("tr", {}, ...headings.map((text, column) => el("th", { scope: "col", class: side(column) }, text)));
  const body = rows.map(({ key, cells }) =>
    el(
      "tr",
      { "data-figure": key },
      ...cells.map((cell, at) => (at ? el("td", { class: side(at) }, cell) : el("th", { scope: "row" }, cell))),
    ),
  );
  return scrollable(label, el("table", { class: "plain" }, el("thead", {}, head), el("tbody", {}, ...body)));
}
