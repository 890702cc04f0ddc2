import { from, identity, map, type ObservableInput, observeOn } from "rxjs";
import { useWasmBackend } from "../../models/backend.ts";
import { localInference } from "../../models/inference.ts";
import { modelRecord } from "../../models/model.ts";
import { loadModel } from "../../models/store.ts";
import { withBias } from "../cli/carried_bias.ts";
import { conduct } from "../cli/conduct.ts";
import { interruptibly } from "../cli/signals.ts";
import { steeringOf } from "../cli/station.ts";
import { parseContainer, parseContent, parseTarget } from "../cli/values.ts";
import { defaultLimits } from "../control/plan.ts";
import { openInference } from "../devices/inference.ts";
import { hostNowS, trialTimes } from "../devices/live.ts";
import type { Rig, Samples } from "../devices/ports.ts";
import { SampleClock } from "../devices/sample_clock.ts";
import type { Sensor, Setup, Sound, Tilt, Weight } from "../messages.ts";
import { CONTENTS } from "../physics/contents.ts";
import type { Source } from "../physics/source.ts";
import { targetG } from "../physics/target.ts";
import type { TrialReport } from "../recording/report.ts";
import { TimerQueue } from "../time/timer_queue.ts";

/** A stream is an Observable, an async iterable or a ReadableStream. One that fails or ends counts as a lost device. */
export interface OwnRig {
  arm: {
    /** Called every 10 ms with the source's tilt from upright. It must not block. */
    command(tiltDeg: number): void;
    /** As measured, at least every 50 ms. */
    tiltsDeg: ObservableInput<number>;
    /** From a command to the movement. */
    lagS: number;
  };
  /** `stepG` is its resolution, and `lagS` runs from a change of weight to the reading. */
  scale?: { weightsG: ObservableInput<number>; stepG: number; lagS: number };
  /** Mono chunks at `SAMPLE_RATE_HZ`, of at most 0.1 s. */
  microphone?: { chunks: ObservableInput<Float32Array>; lagS: number };
  /** The inner sizes of the cup that the arm holds. */
  source: Source;
  /** From the source's lip down to the container's rim. */
  gapMm: number;
  /** For simulated devices only: the clock that they run on, which is then driven flat out. */
  simulatedClock?: TimerQueue;
}

/** Each is written as for the `pour` command. */
export interface PourOptions {
  to: string;
  container: string;
  content?: string;
  model?: string;
  record?: string;
  /** Where to keep the bias that is carried from pour to pour. Without it, none is. */
  biasFile?: string;
  /** Stops the pour. */
  signal?: AbortSignal;
}

function setupOf(own: OwnRig, options: PourOptions, steering: Pick<Setup, "sensors" | "model">): Setup {
  const content = CONTENTS[parseContent(options.content ?? "water")];
  const setup: Setup = {
    ...steering,
    target: parseTarget(options.to),
    stopRule: "predict",
    pourer: "robot",
    container: parseContainer(options.container).container,
    isContainerKnown: true,
    content,
    lagS: { mic: own.microphone?.lagS ?? 0, camera: 0, scale: own.scale?.lagS ?? 0 },
    armLagS: own.arm.lagS,
    source: own.source,
    gapMm: own.gapMm,
    scaleStepG: own.scale?.stepG ?? 1,
    limits: defaultLimits(content),
  };
  // Refuses a target that the container cannot hold.
  targetG(setup);
  return setup;
}

function rigOf({ arm, scale, microphone, simulatedClock }: OwnRig): Rig {
  const clock = simulatedClock ?? new TimerQueue();
  const timed = simulatedClock ? identity : trialTimes(clock);
  const stamped = <Value, Sample extends Tilt | Weight | Sound>(
    values: ObservableInput<Value>,
    sampleOf: (value: Value, atS: number) => Sample,
  ): Samples<Sample> =>
    timed(
      from(values).pipe(
        map((value) => sampleOf(value, simulatedClock?.nowS ?? hostNowS())),
        // A driver may answer in the middle of a command, and the core takes one input at a time.
        observeOn(clock),
      ),
    );
  const sampleClock = new SampleClock();
  return {
    clock,
    arm: {
      command: (tiltDeg) => arm.command(tiltDeg),
      tilts$: stamped(arm.tiltsDeg, (tiltDeg, atS): Tilt => ({ type: "tilt", atS, tiltDeg })),
    },
    scale: scale && stamped(scale.weightsG, (weightG, atS): Weight => ({ type: "weight", atS, weightG })),
    microphone: microphone && stamped(microphone.chunks, (samples, atS) => sampleClock.stamp(samples, atS)),
  };
}

/** Pours once, and resolves when the arm is upright again. Until then Ctrl-C stops the pour, and not the program. */
export async function pour(own: OwnRig, options: PourOptions): Promise<TrialReport> {
  const present: Sensor[] = [...own.microphone ? ["mic" as const] : [], ...own.scale ? ["scale" as const] : []];
  await useWasmBackend();
  const wished = own.microphone ? loadModel(options.model ?? "psnn-r") : null;
  const { sensors, model } = steeringOf({ model: wished, stop: "predict" }, present);
  const setup = setupOf(own, options, { sensors, model: modelRecord(model) });
  const rig = rigOf(own);
  using worker = model && !own.simulatedClock ? await openInference(model.dir, setup) : null;
  if (model) rig.inference = worker?.run ?? localInference(model, setup, rig.clock, 0);
  const trial = options.biasFile ? withBias({ setup, rig, model }, options.biasFile) : { setup, rig, model };
  return await interruptibly((interrupted) =>
    conduct(trial, {
      pace: own.simulatedClock ? "fast" : "real",
      interrupted: AbortSignal.any(options.signal ? [interrupted, options.signal] : [interrupted]),
      record: options.record,
    })
  );
}
