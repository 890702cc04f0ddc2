/** An activation as an SVG: a picture with a pixel for each value, and its colour key. */
import { createCanvas } from "@napi-rs/canvas";
import { type Html, markup } from "./html.ts";
import type { Activation } from "./result.ts";

const [LESS, MORE] = ["#0969da", "#cf222e"];
const SIDE_PX = 160;
/** Some programs smooth a picture whatever the SVG asks, so each value gets a block. */
const BLOCK_PX = 4;
const KEY_STEPS = 8;

const shade = (share: number): { fill: string; opacity: number } => ({
  fill: share > 0 ? MORE : LESS,
  opacity: Math.abs(share),
});

export function heatMap({ columns }: Activation): Html {
  const canvas = createCanvas(BLOCK_PX * columns.length, BLOCK_PX * columns[0].length);
  const pen = canvas.getContext("2d");
  const most = Math.max(1e-6, ...columns.flat().map(Math.abs));
  columns.forEach((column, x) =>
    column.forEach((value, y) => {
      ({ fill: pen.fillStyle, opacity: pen.globalAlpha } = shade(value / most));
      pen.fillRect(BLOCK_PX * x, canvas.height - BLOCK_PX * (y + 1), BLOCK_PX, BLOCK_PX);
    })
  );
  const stepPx = SIDE_PX / (2 * KEY_STEPS);
  const key = Array.from({ length: 2 * KEY_STEPS }, (_, i) => {
    const { fill, opacity } = shade((i + 0.5) / KEY_STEPS - 1);
    return markup`<rect x="${i * stepPx}" width="${stepPx}" height="8" fill="${fill}" opacity="${opacity}"/>`;
  });
  return markup`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
    width="${SIDE_PX}" height="${SIDE_PX + 30}" viewBox="0 0 ${SIDE_PX} ${SIDE_PX + 30}">
    <image width="${SIDE_PX}" height="${SIDE_PX}" preserveAspectRatio="none" xlink:href="${
      canvas.toDataURL("image/png")
    }"/>
    <g transform="translate(0 ${SIDE_PX + 6})" font-family="Helvetica, Arial, sans-serif" font-size="11">${key}
    <text y="20">less</text><text x="${SIDE_PX / 2}" y="20" text-anchor="middle">usual</text>
    <text x="${SIDE_PX}" y="20" text-anchor="end">more</text></g></svg>`;
}
