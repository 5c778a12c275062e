// The colours of charts. The series are Okabe and Ito's, and the heat scale follows viridis: both suit colour-blind
// readers. They are here rather than in the styles because a saved image is light whatever the page is.

/** @type {Record<string, string>} */
export const lightPalette = {
  paper: "#ffffff",
  ink: "#18212f",
  muted: "#566173",
  grid: "#e6e9ef",
  grey: "#8d96a5",
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  red: "#d55e00",
  pink: "#cc79a7",
  sky: "#56b4e9",
  olive: "#a39b00",
  heat0: "#440154",
  heat1: "#3b528b",
  heat2: "#21918c",
  heat3: "#5ec962",
  heat4: "#fde725",
};

/** @type {Record<string, string>} */
const darkPalette = {
  ...lightPalette,
  paper: "#181e28",
  ink: "#e8ecf2",
  muted: "#a2adbd",
  grid: "#2a3341",
  blue: "#4aa3e8",
  sky: "#b0dffa",
  green: "#1fbf92",
  red: "#f0772b",
  olive: "#f0e442",
};

export const seriesColours = ["blue", "orange", "green", "pink", "red", "sky", "olive", "grey"];

export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function pagePalette() {
  return isDark() ? darkPalette : lightPalette;
}

/** @param {number} share From 0 to 1. @returns {number[]} Red, green and blue. */
export function heatColour(share) {
  const below = Math.min(Math.floor(share * 4), 3);
  const channel = (/** @type {number} */ stop, /** @type {number} */ at) =>
    parseInt(lightPalette[`heat${stop}`].slice(at, at + 2), 16);
  const part = share * 4 - below;
  return [1, 3, 5].map((at) => channel(below, at) * (1 - part) + channel(below + 1, at) * part);
}
