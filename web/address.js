// What the reader has chosen is kept after the "#" of the page's address, so that a reload or a link shows the same.

const choices = new URLSearchParams(location.hash.slice(1));
let pendingWrite = 0;

/** @param {string} key */
export function recalled(key) {
  return choices.get(key);
}

/** @param {string} key @param {string | number | null} value Null, or empty text, stands for the default. */
export function remember(key, value) {
  if (value === null || value === "") choices.delete(key);
  else choices.set(key, String(value));
  // Browsers refuse to change the address at every step of a pinch.
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => history.replaceState(null, "", `#${choices}`), 150);
}

addEventListener("hashchange", () => location.reload());
