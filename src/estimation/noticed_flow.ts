/** A flow that has been noticed, and what speaks for and against its being real. */
import type { Setup } from "../messages.ts";
import { capacityMl } from "../physics/container.ts";
import { EitherStart } from "./either_start.ts";
import { FlowFilter } from "./flow_filter.ts";
import { HandFilter } from "./hand_filter.ts";
import type { TiltHistory } from "./tilt_history.ts";
import { UnseenFlow } from "./unseen_flow.ts";

/** Windows of pouring that make a first flow certain by ear, and of quiet that show it was some other sound. */
const CONFIRMING_WINDOWS = 5;
const REFUTING_WINDOWS = 4;

export class NoticedFlow {
  readonly filter: EitherStart;
  /** All of it, by the tilt alone. */
  readonly byTilt: UnseenFlow;
  pouringWindows = 0;
  quietWindows = 0;
  /** The most that the scale has shown. */
  weighedG = 0;

  /** It is noticed late, so the filter starts back at `beganAtS`, give or take `doubtS`, and catches up. */
  constructor(setup: Setup, tilts: TiltHistory, readonly beganAtS: number, doubtS: number, nowS: number) {
    const tiltsDeg = tilts.since(nowS - beganAtS);
    const doubtDeg = doubtS * tilts.degPerS(nowS - beganAtS);
    this.filter = new EitherStart(
      capacityMl(setup.container),
      (start) =>
        setup.pourer === "hand" ? new HandFilter(setup, start) : new FlowFilter(setup, start, tiltsDeg[0], doubtDeg),
    );
    for (const tiltDeg of tiltsDeg) this.filter.tick(tiltDeg);
    this.byTilt = new UnseenFlow(setup);
    this.byTilt.vouch(this.filter.source);
  }

  get isConfirmed(): boolean {
    return this.weighedG > 0 || this.pouringWindows >= CONFIRMING_WINDOWS;
  }

  get isRefuted(): boolean {
    return !this.isConfirmed && this.quietWindows >= REFUTING_WINDOWS;
  }

  tick(tiltDeg: number): void {
    this.filter.tick(tiltDeg);
    this.byTilt.tick(tiltDeg);
  }
}
