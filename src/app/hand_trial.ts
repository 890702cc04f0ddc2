/** The trial of `pour --rig hand`, on a clock that the sound itself moves. */
import { Subject } from "rxjs";
import type { Inbox } from "../../actors/inbox.ts";
import { openTrial } from "../../actors/trial.ts";
import { localInference } from "../../models/inference.ts";
import type { Model, ModelRun } from "../../models/model.ts";
import { HAND_LAG_S } from "../control/plan.ts";
import type { Cue, Estimate, Message, Setup, Sound, Target, Window } from "../messages.ts";
import type { Container } from "../physics/container.ts";
import { CONTENTS } from "../physics/contents.ts";
import { CONDITIONS } from "../safety/conditions.ts";
import { TimerQueue } from "../time/timer_queue.ts";
import { buildSetup } from "../trial/setup.ts";
import { TICK_S, WINDOW_S } from "../units.ts";

/** The machine takes one step a tick, and a window may call for several. */
const DECIDING_S = 5 * TICK_S;

/** Throws an `InputError` for a target that cannot be met. */
export function handSetup(model: Model, target: Target, container: Container | null): Setup {
  return buildSetup(
    { target, container, content: CONTENTS.water },
    { model, stop: "predict" },
    {
      isReal: true,
      pourer: "hand",
      present: ["mic"],
      lagS: { mic: 0, camera: 0, scale: 0 },
      armLagS: HAND_LAG_S,
      source: null,
      gapMm: 70,
      scaleStepG: 1,
    },
  ).setup;
}

/** Why a trial said to stop: the level, a fault or an interruption, or that no pouring is heard. */
export type Stop = { kind: "level" | "silence" } | { kind: "trouble"; reason: string };

export class HandTrial {
  /** Null while it learns the room. */
  cue: Cue | null = null;
  stop: Stop | null = null;
  hasEnded = false;
  estimate: Estimate | null = null;
  window: Window | null = null;
  readonly #clock = new TimerQueue();
  readonly #sound$ = new Subject<Sound>();
  readonly #inbox: Inbox;
  #windows = 0;
  #trouble: string | null = null;

  constructor(model: Model, setup: Setup, run: ModelRun) {
    const clock = this.#clock;
    this.#inbox = openTrial(
      setup,
      {
        clock,
        microphone: this.#sound$,
        inference: localInference({ ...model, open: () => run }, setup, clock, 0),
        hand: { cue: (cue) => this.#take(cue) },
      },
      { watch: ({ messages$ }) => messages$.subscribe((message) => this.#note(message)) },
    );
  }

  /** For a run of the model that knows the room already. */
  startNow(): void {
    this.#inbox.post({ type: "start" });
  }

  interrupt(reason: string): void {
    this.#inbox.post({ type: "stop", reason });
  }

  /** All that follows from a window has happened by the time this returns. */
  hear(samples: Float32Array): void {
    const atS = WINDOW_S * this.#windows++;
    this.#clock.advanceTo(atS + WINDOW_S);
    this.#sound$.next({ type: "sound", atS, samples });
    this.#clock.advanceTo(atS + WINDOW_S + DECIDING_S);
  }

  close(): void {
    this.#inbox.close();
  }

  #note(message: Message): void {
    if (message.type === "estimate") this.estimate = message;
    else if (message.type === "window") this.window = message;
    else if (message.type === "ending") this.hasEnded = true;
    else if (message.type === "transition" && message.mode === "return") {
      const isByLevel = message.event === "level" || this.estimate?.advice?.cue === "stop";
      this.#trouble ??= isByLevel ? null : message.why;
    }
  }

  #take(cue: Cue): void {
    this.cue = cue;
    if (cue !== "stop") return;
    const reason = this.#trouble;
    // With no scale, a flow is unconfirmed only if a noise was half taken for a pour, and then nothing came.
    const isSilent = this.estimate?.isSourceEmpty || reason === CONDITIONS.unconfirmed.message;
    this.stop = reason === null ? { kind: "level" } : isSilent ? { kind: "silence" } : { kind: "trouble", reason };
  }
}
