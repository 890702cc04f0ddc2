/** The spread of some trials' errors: a histogram, and its figures. */
import { mean } from "../../numbers.ts";
import { described, html } from "./dom.ts";
import { grams, signedGrams } from "./words.ts";

const MOST_BARS_A_SIDE = 10;
const BAR_WIDTHS_G = [0.5, 1, 2, 5, 10, 20, 50, 100];

export function spreadOf(errorsG: number[], rig: string): HTMLElement {
  const meanG = mean(errorsG);
  const worstG = errorsG.reduce((a, b) => Math.abs(b) > Math.abs(a) ? b : a);
  const variance = errorsG.reduce((sum, errorG) => sum + (errorG - meanG) ** 2, 0) / (errorsG.length - 1);
  const figures = {
    "Trials": `${errorsG.length} ${rig}`,
    "Mean": signedGrams(meanG),
    "Standard deviation": errorsG.length > 1 ? grams(Math.sqrt(variance)) : "–",
    "Mean miss": grams(mean(errorsG.map(Math.abs))),
    "Worst": signedGrams(worstG),
  };
  const barG = BAR_WIDTHS_G.find((widthG) => Math.abs(worstG) <= widthG * MOST_BARS_A_SIDE) ??
    Math.ceil(Math.abs(worstG) / MOST_BARS_A_SIDE);
  const counts = new Array(2 * MOST_BARS_A_SIDE + 1).fill(0);
  for (const errorG of errorsG) counts[MOST_BARS_A_SIDE + Math.round(errorG / barG)]++;
  const bars = counts.map((count, i) => {
    const place = i - MOST_BARS_A_SIDE;
    const bar = html("i", {}, count ? `${count}` : "");
    bar.style.height = `${100 * count / Math.max(...counts)}%`;
    const label = place % 5 ? "" : place ? signedGrams(place * barG) : "0";
    return html("div", { class: place ? "" : "zero" }, bar, html("small", {}, label));
  });
  return html(
    "div",
    { class: "spread" },
    html("dl", { class: "facts" }, ...described(figures)),
    html("div", { class: "histogram", role: "img", "aria-label": "Histogram of the errors" }, ...bars),
  );
}
