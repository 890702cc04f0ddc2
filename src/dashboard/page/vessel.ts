/** The container from the side, filled to the estimate, with a mark at the target. */
import { depthMm, headspaceMm } from "../../physics/container.ts";
import type { Head, Row } from "../protocol.ts";
import { byId, say, svg } from "./dom.ts";
import { percent } from "./words.ts";

const LEAST_STREAM_PER_S = 0.5;
const vessel = byId<SVGElement>("vessel");

/** It is drawn in millimetres, down from the middle of the rim. */
export function drawVessel({ setup: { container, content }, targetFill }: Head, row: Row | undefined): void {
  const { fill = 0, flowPerS = 0 } = row ?? {};
  const bottom = depthMm(container);
  let y = bottom;
  const wall = container.sections.flatMap(({ bottomMm, topMm, heightMm }) => [
    [bottomMm / 2, y],
    [topMm / 2, y -= heightMm],
  ]);
  const points = [...wall.map(([x, y]) => [-x, y]).reverse(), ...wall].join(" ");
  const half = 1.15 * Math.max(...wall.map(([x]) => x));
  const top = -0.12 * bottom;
  const [surface, mark] = [fill, targetFill].map((share) => headspaceMm(container, share));
  const stream = flowPerS > LEAST_STREAM_PER_S ? 0.7 * Math.sqrt(flowPerS) : 0;
  vessel.setAttribute("viewBox", `${-half} ${top} ${2 * half} ${1.03 * bottom - top}`);
  vessel.dataset.content = content.name;
  vessel.replaceChildren(
    svg("clipPath", { id: "inside" }, svg("polygon", { points })),
    svg("rect", { x: -half, y: surface, width: 2 * half, height: bottom, "clip-path": "url(#inside)" }),
    svg("rect", { x: -stream / 2, y: top, width: stream, height: surface - top }),
    svg("polyline", { points }),
    svg("line", { x1: -half, x2: half, y1: mark, y2: mark }),
  );
  say("fill", `${percent(fill)} full`);
}
