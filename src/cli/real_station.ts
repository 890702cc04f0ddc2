/** Picks the real devices' adapters. */
import { finalize } from "rxjs";
import { modelRecord } from "../../models/model.ts";
import { asDescribed, defaultLimits, describedOrUsual } from "../control/plan.ts";
import { openArm } from "../devices/baxter/arm.ts";
import type { Hold } from "../devices/baxter/pour_path.ts";
import { openInference } from "../devices/inference.ts";
import { trialTimes } from "../devices/live.ts";
import type { Rig } from "../devices/ports.ts";
import { openSpeaker } from "../devices/speaker.ts";
import { InputError } from "../errors.ts";
import type { Setup } from "../messages.ts";
import { targetFill } from "../physics/target.ts";
import { biasPathOf, readOvershootsG } from "../rig/bias_file.ts";
import { examine, judgeSteadiness } from "../rig/checks.ts";
import { HAND_RIG, loadRig, type RigFile } from "../rig/file.ts";
import { containerNamed, contentNamed, contentsOf, type RigContainer } from "../rig/names.ts";
import { armLagS, baxterSettings, cropIn, lagsOf, motionOf, sensorsOf } from "../rig/settings.ts";
import { TimerQueue } from "../time/timer_queue.ts";
import { withBias } from "./carried_bias.ts";
import { examineArm, examineSensors, openSensors, refuseArm, refuseUnlessOk, type Sensors } from "./real_sensors.ts";
import { type Order, refuseBlind, type Station, type Steering, steeringOf, type Trial } from "./station.ts";
import { parseContainer } from "./values.ts";

export { atTheRig } from "./rig_operator.ts";

export interface RigOptions {
  rig?: string;
  yes?: boolean;
  dryRun?: boolean;
  bias?: boolean;
  json?: boolean;
}

/** A name from the rig file, or sizes. */
export function containerFor(rig: RigFile, typed: string | undefined): RigContainer | null {
  if (typed === undefined) return null;
  return typed.includes("=") ? parseContainer(typed) : containerNamed(rig, typed);
}

class RealStation implements Station {
  readonly isReal = true;
  readonly notice: string;
  readonly containers: string[];
  readonly contents: string[];
  readonly #pourer: Setup["pourer"];
  readonly #steering: ReturnType<typeof steeringOf>;
  #sensors: Sensors | null = null;
  /** The arm, the loudspeaker and the model's Worker are taken afresh for each trial. */
  #trialParts = new AsyncDisposableStack();

  constructor(
    private readonly rig: RigFile,
    private readonly wished: Steering,
    private readonly biasPath: string | null,
  ) {
    if (wished.stop === "tilt") {
      throw new InputError(
        "--stop tilt would not notice a spill, so it runs only in the simulator. Drop it, or --rig.",
      );
    }
    if (!rig.arm) throw new InputError(`${rig.path} does not say who pours. Add [arm] with kind = "hand" or "baxter".`);
    this.#pourer = rig.arm.kind === "hand" ? "hand" : "robot";
    this.#steering = steeringOf(wished, sensorsOf(rig), this.#pourer);
    this.notice = this.#pourer === "hand"
      ? "You pour: wait for POUR NOW, then follow the tones."
      : `Real rig: Baxter's ${rig.arm.limb} arm will move. Keep the e-stop in reach.`;
    this.containers = Object.keys(rig.containers);
    this.contents = Object.keys(contentsOf(rig));
  }

  check(order: Order): void {
    const { setup } = this.#plan(order);
    if (this.biasPath) readOvershootsG(this.biasPath, setup);
  }

  #plan({ to, ...order }: Order): { setup: Setup; saved: RigContainer | null; hold?: Hold } {
    const { rig } = this;
    const { sensors, model } = this.#steering;
    if (!to) throw new InputError("A real rig has no default target. Give one, such as --to 75% or --to 150g.");
    const saved = containerFor(rig, order.container);
    const content = contentNamed(rig, order.content);
    targetFill(to, saved?.container ?? null, content);
    if (!saved && !model && sensors.includes("scale")) {
      throw new InputError("A scale alone cannot tell a level. Add --container, or steer by the microphone too.");
    }
    const motion = this.#pourer === "robot" ? motionOf(rig, content, saved?.pose) : null;
    const setup = {
      target: to,
      stopRule: this.wished.stop,
      pourer: this.#pourer,
      ...describedOrUsual(saved?.container ?? null),
      ...saved?.hasStandInShape && { hasStandInShape: true },
      content,
      sensors,
      lagS: lagsOf(rig),
      armLagS: armLagS(rig.arm!),
      model: modelRecord(model),
      source: rig.source ? { diameterMm: rig.source.diameter_mm, heightMm: rig.source.height_mm } : null,
      gapMm: rig.arm!.gap_mm,
      scaleStepG: 1,
      limits: motion?.limits ?? defaultLimits(content),
    };
    refuseBlind(model, setup, true);
    return { setup, saved, hold: motion?.path.hold };
  }

  async prepare(order: Order): Promise<Trial> {
    const { rig } = this;
    const { model } = this.#steering;
    const { setup, saved, hold } = this.#plan(order);
    await this.#trialParts.disposeAsync();
    const parts = this.#trialParts = new AsyncDisposableStack();

    // A scale that does not steer still measures.
    const sensors = this.#sensors ??= await openSensors(rig, [...setup.sensors, "scale"]);
    const [{ findings, frame, weight }, armFindings] = await Promise.all([examineSensors(sensors), examineArm(rig)]);
    refuseUnlessOk([...findings, ...armFindings]);
    if (weight) setup.scaleStepG = weight.stepG;
    if (frame && saved?.crop) setup.crop = cropIn(frame, saved.crop);

    const clock = new TimerQueue();
    const timed = trialTimes(clock);
    const { microphone, camera, scale } = sensors;
    const trialRig: Rig = {
      clock,
      microphone: microphone && timed(microphone.samples$),
      camera: camera && timed(camera.samples$),
      scale: scale && timed(scale.samples$),
    };
    if (model) trialRig.inference = parts.use(await openInference(model.dir, asDescribed(setup))).run;
    if (hold) {
      const job = { settings: baxterSettings(rig), hold, limits: setup.limits, quietsSonar: Boolean(microphone) };
      const arm = parts.use(await openArm(job).catch(refuseArm));
      trialRig.arm = { command: arm.command, tilts$: timed(arm.tilts$).pipe(finalize(arm.release)) };
    } else trialRig.hand = parts.use(openSpeaker((why) => console.error(`No tones, as ${why}. Watch the screen.`)));
    // A container that was set down just before Start would still be rising on the scale when that is tared.
    const settle = async (): Promise<void> => void (scale && await examine(scale, judgeSteadiness));
    const trial = { setup, rig: trialRig, model, settle };
    return this.biasPath ? withBias(trial, this.biasPath) : trial;
  }

  async close(): Promise<void> {
    await this.#trialParts.disposeAsync();
    await this.#sensors?.[Symbol.asyncDispose]();
  }
}

/** Reads the rig file. No device is touched until a trial is prepared. */
export function openRealStation(rig: string, steering: Steering, { bias }: RigOptions = {}): Promise<Station> {
  // The built-in rig has no file to keep a bias beside, and no scale to learn one from.
  return Promise.try(() => new RealStation(loadRig(rig), steering, bias && rig !== HAND_RIG ? biasPathOf(rig) : null));
}
