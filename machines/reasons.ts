/** Why the machine entered a state, in plain words. */
import type { AnyEventObject } from "xstate";
import type { State } from "../src/messages.ts";
import { FULL_WINDOWS, type PouringContext } from "./pouring.ts";

/** `entered` is the innermost state. */
export function reasonFor(entered: string, left: State | null, context: PouringContext, event: AnyEventObject): string {
  const { targetG, aimG, nearG, reason, upright, rule, standInG } = context;
  const grams = (weightG: number): string =>
    standInG ? `${Math.round(100 * weightG / standInG)} %` : `${Math.round(weightG)} g`;
  const expected = (): string => `estimate ${grams(event.progressG)} + ${grams(event.stillToLandG)} still to land`;
  switch (entered) {
    case "pouring":
      return "Start";
    case "slowing":
      return `${expected()} is within ${grams(nearG)} of ${grams(targetG)}`;
    case "settling":
      return `${expected()} reaches ${grams(aimG)}`;
    case "topping-up":
      return `settled at ${grams(event.progressG)}, short of ${grams(targetG)}`;
    case "overflow":
      return `${FULL_WINDOWS} ${event.mayBeFull ? "windows in a row that may be Full" : "Full windows in a row"}`;
    case "returning":
      if (reason) return reason;
      if (left === "overflow") return "the container is full, as asked";
      return rule === "predict"
        ? `settled at ${grams(event.progressG)}`
        : `read ${grams(event.readG)}, which reaches ${grams(targetG)}`;
    default:
      return left === null ? "learning the room" : upright ? "upright" : reason!;
  }
}
