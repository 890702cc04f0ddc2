/** What can be made to go wrong in a simulated trial. The core is never told: it must notice. */
import { Random } from "../random.ts";

export const FAULT_KINDS = [
  "mic-gone",
  "mic-silent",
  "mic-clipping",
  "loud-noise",
  "camera-gone",
  "camera-frozen",
  "scale-gone",
  "scale-frozen",
  "scale-bump",
  "cup-missing",
  "cup-removed",
  "cup-prefilled",
  "source-empty",
  "arm-stall",
  "arm-collision",
  "link-lost",
  "estop",
  "inference-slow",
  "inference-nan",
  "clock-jump",
  "disk-full",
] as const;

export type FaultKind = typeof FAULT_KINDS[number];

export interface Fault {
  kind: FaultKind;
  /** From the first movement. A cup is missing or prefilled from the start, whatever this says. */
  atS: number;
}

/** Most pours are over by then. */
const LATEST_S = 14;

export function drawFault(seed: number): Fault {
  const random = new Random(seed, "choice of fault");
  return { kind: random.pick(FAULT_KINDS), atS: Math.round(100 * random.between(0, LATEST_S)) / 100 };
}
