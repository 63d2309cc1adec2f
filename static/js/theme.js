// The tokens of css/tokens.css, for what is drawn rather than styled.

export const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const seriesColours = () => [1, 2, 3, 4, 5, 6].map((number) => token(`series-${number}`));

export function onThemeChange(redraw, signal) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
}
