/** Guides a series of pours, and keeps each as a trial to train on. */
import { existsSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { checkWritable, fileNameOf } from "../../../dataset/places.ts";
import { matches, trialsIn } from "../../../dataset/pour_folder.ts";
import { type Labels, orMissing } from "../../../dataset/pour_set.ts";
import { trialLabels, trialPour } from "../../../dataset/trial_pours.ts";
import { InputError } from "../../../errors.ts";
import { cannotWrite, makeFolder } from "../../../files.ts";
import type { Frame, Setup, Target } from "../../../messages.ts";
import { mean } from "../../../numbers.ts";
import { capacityG } from "../../../physics/target.ts";
import { openRecording } from "../../../recording/reader.ts";
import type { TrialReport } from "../../../recording/report.ts";
import { isSteady } from "../../../signal/weighing.ts";
import type { Operator, PourRequest, Rig, Trial } from "../../../trial/rig.ts";
import { type RunOptions, runTrial } from "../../../trial/run.ts";
import { interruptibly } from "../../../trial/signals.ts";
import { simulatedRig } from "../../../trial/simulated_rig.ts";
import { atTheRig } from "../../operators/keyboard.ts";
import { terminalOperator } from "../../operators/terminal.ts";
import { grams } from "../../terminal.ts";
import { Guide, type GuideOptions } from "./guide.ts";

export interface CollectOptions extends GuideOptions {
  container?: string;
  name?: string;
  content?: string;
  pourer?: Setup["pourer"];
  microphone?: string;
  label?: Labels;
  scale: boolean;
  drop?: string[];
  seed: number;
}

const SHORT_OF_THE_RIM: Target = { unit: "fill", value: 0.8 };
/** The scale runs behind, and a source drains as it returns. Stopping this far past Full ends at about the rim. */
const PAST_FULL = 0.05;
/** Just short of Start, so that nothing moves. */
const SNAPSHOT_S = 0.9;
const LEFT_SHARE = 0.1;
const MOST_SNAPSHOTS = 60;
const MOST_FAILURES = 3;

/** Every pour is recorded here first, so one that a crash cuts short is never trained on. */
const droppedDir = (out: string): string => join(out, "dropped");

function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    throw cannotWrite(to, error);
  }
}

interface Snapshot {
  setup: Setup;
  frame: Frame | null;
  weightsG: number[];
}

class Collection {
  #seed: number;
  /** What the scale showed before the first pour. */
  #emptyG: number | null = null;

  constructor(
    private readonly rig: Rig,
    private readonly options: CollectOptions,
    private readonly how: RunOptions,
    private readonly guide: Guide,
  ) {
    const usedSeeds = trialsIn(options.out).map((path) => openRecording(path).header.seed ?? -1);
    // A simulated seed is one room and one source, so no two pours in a folder share one.
    this.#seed = usedSeeds.reduce((next, used) => Math.max(next, used + 1), options.seed);
  }

  /** A first look at the rig, which refuses one that cannot make the series. */
  async check(): Promise<Snapshot> {
    const snapshot = await this.#snapshot();
    const { sensors, isContainerKnown } = snapshot.setup;
    if (!sensors.includes("mic")) throw new InputError("The rig has no microphone. Add one to the rig file.");
    if (sensors.includes("scale") && !isContainerKnown) {
      throw new InputError("The scale can stop a pour only if the container's size is known. Give --container.");
    }
    return snapshot;
  }

  async run({ setup, frame }: Snapshot, operator: Operator): Promise<number> {
    const { options, guide, how } = this;
    const hasScale = setup.sensors.includes("scale");
    const labels = {
      microphone: options.microphone ?? (this.rig.isReal ? "default" : "simulated"),
      overflow: options.overflow ? "yes" : "no",
      ...options.name && { container: options.name },
      ...options.label,
    };
    const series = trialLabels({ setup, labels, seed: this.rig.isReal ? null : 0 });
    let kept = trialsIn(options.out).filter((path) => matches(trialLabels(openRecording(path).header), series)).length;
    if (!await guide.begin(setup, frame, series, kept)) return 1;

    const to: Target = hasScale && !options.overflow
      ? SHORT_OF_THE_RIM
      : { unit: "fill", value: setup.content.fullFill + PAST_FULL };
    for (let failures = 0; kept < options.pours; this.#seed++) {
      if (!await guide.ready(kept + 1, setup)) return 1;
      if (hasScale && this.rig.isReal && !await this.#isEmpty(setup)) return 1;
      const trial = await this.#prepare(to, hasScale && !options.overflow ? "predict" : "weigh");
      if (how.interrupted.aborted || !await operator.confirm(trial)) return 1;
      const record = this.#freePath(series);
      const report = await runTrial(trial, {
        ...how,
        record,
        labels,
        watch: (streams, stop) => {
          operator.watch(trial, streams, stop);
          const truth = !hasScale && trial.simulation?.truth;
          // The simulated person's key.
          if (truth) streams.messages$.subscribe(() => truth().pouredG >= truth().capacityG && stop("the person"));
        },
      });
      // While a key can stop the pour, Ctrl-C is only a key.
      const isInterrupted = how.interrupted.aborted || report.reason === "stopped by Ctrl-C";
      const flaw = isInterrupted ? "it was interrupted" : flawOf(report, trial.setup, record);
      const isKept = !flaw && await guide.keeps(report);
      const path = isKept ? join(options.out, basename(record)) : record;
      if (isKept) move(record, path);
      guide.finished({ ...report, recording: path }, isKept ? ++kept : null, flaw);
      failures = flaw ? failures + 1 : 0;
      if (isInterrupted || !report.upright || failures === MOST_FAILURES) return 1;
    }
    guide.end(series, kept);
    return 0;
  }

  async #prepare(to: Target, stopRule: Setup["stopRule"]): Promise<Trial> {
    const { container, content, scale } = this.options;
    const request: PourRequest = { to, container, content, seed: this.#seed };
    const trial = await this.rig.prepare(request);
    const { setup, devices } = trial;
    if (!scale && setup.pourer === "robot") {
      throw new InputError("A robot needs the scale to stop by. Drop --no-scale.");
    }
    const sensors = setup.sensors.filter((sensor) => scale || sensor !== "scale");
    return {
      ...trial,
      setup: { ...setup, stopRule, sensors },
      devices: scale ? devices : { ...devices, scale: undefined },
    };
  }

  /** Runs a trial with nobody to pour, up to just before its Start, to see what the sensors show. */
  async #snapshot(): Promise<Snapshot> {
    const { setup, devices } = await this.#prepare(SHORT_OF_THE_RIM, "weigh");
    const snapshot: Snapshot = { setup, frame: null, weightsG: [] };
    const idle = { ...devices, arm: undefined, hand: { cue: (): void => {} } };
    await runTrial(
      { setup: { ...setup, pourer: "hand" }, devices: idle, model: null },
      {
        ...this.how,
        watch: ({ envelopes$ }, stop) =>
          envelopes$.subscribe(({ input, arrivalS }) => {
            if (input.type === "weight") snapshot.weightsG.push(input.weightG);
            if (input.type === "frame") snapshot.frame = input;
            if (arrivalS >= SNAPSHOT_S) {
              stop("collect");
            }
          }),
      },
    );
    return snapshot;
  }

  /** Waits until the scale is steady, at no more than `mostG`. */
  async #settledG(mostG = Infinity): Promise<number> {
    let weightsG: number[] = [];
    for (let snapshots = 0; snapshots < MOST_SNAPSHOTS; snapshots++) {
      const snapshot = await this.#snapshot();
      // A slow scale gives one reading a glance, so the last one before counts too.
      weightsG = [...weightsG.slice(-1), ...snapshot.weightsG];
      const isEmpty = weightsG.length > 1 && isSteady(weightsG, snapshot.setup.scaleStepG) && mean(weightsG) <= mostG;
      if (isEmpty || this.how.interrupted.aborted) return mean(weightsG);
      if (!snapshots) this.guide.say("Waiting for the scale to settle, with the container empty...");
    }
    throw new InputError(
      "The scale does not settle at empty. Empty the container, steady the table, and run this again.",
    );
  }

  /** The scale counts from what it shows at Start, so what is left in the container would run over. */
  async #isEmpty({ container, content }: Setup): Promise<boolean> {
    const mostG = (this.#emptyG ?? Infinity) + LEFT_SHARE * capacityG(container, content);
    // With nobody to ask, only the scale can say that it is.
    const weightG = await this.#settledG(this.options.yes ? mostG : Infinity);
    this.#emptyG ??= weightG;
    if (!(weightG > mostG)) return true;
    const question = `The scale shows ${grams(weightG - this.#emptyG)} more than before. Is the container empty?`;
    if (!await this.guide.confirm(question)) return false;
    this.#emptyG = await this.#settledG();
    return true;
  }

  #freePath({ container, content, pourer }: Labels): string {
    const { out } = this.options;
    for (let number = 1;; number++) {
      const name = `${fileNameOf([container, content, pourer])}-${number}.mcap`;
      if (![out, droppedDir(out)].some((dir) => existsSync(join(dir, name)))) return join(droppedDir(out), name);
    }
  }
}

/** Why a pour cannot be trained on, if it cannot. */
function flawOf({ outcome, reason, warnings }: TrialReport, { stopRule }: Setup, path: string): string | null {
  // The key ends a pour to the rim, but in any other it means that something went wrong.
  if (outcome === "fault" || (outcome === "stopped" && stopRule !== "weigh")) return reason;
  if (outcome === "source-empty" && stopRule === "weigh") return reason;
  if (warnings.length) return warnings[0];
  const pour = orMissing(() => trialPour(openRecording(path)).read());
  return "missing" in pour ? pour.missing.replace(path, "it") : null;
}

function drop(out: string, names: string[], guide: Guide): number {
  const paths = names.map((name) => join(out, basename(name)));
  const absent = paths.find((path) => !trialsIn(out).includes(path));
  if (absent) throw new InputError(`${absent} is not one of the pours. Give --drop the name of a file in ${out}.`);
  makeFolder(droppedDir(out));
  for (const path of paths) {
    move(path, join(droppedDir(out), basename(path)));
    guide.say(`Moved ${path} to ${droppedDir(out)}.`);
  }
  return 0;
}

export async function collect(options: CollectOptions): Promise<number> {
  return await interruptibly(async (interrupted) => {
    const { rig: path, json } = options;
    const guide = new Guide(options, interrupted);
    if (options.drop) return drop(options.out, options.drop, guide);
    if (options.container === "random" || options.content === "random") {
      throw new InputError("A series is of one container and one content. Name them, and collect each in turn.");
    }
    checkWritable(options.out);
    await using cleanUp = new AsyncDisposableStack();
    const real = path ? await import("../../../trial/real_rig.ts") : null;
    const steering = { model: null, stop: "weigh" } as const;
    const rig = real
      ? await real.openRealRig(path!, steering)
      : simulatedRig(steering, { pourer: options.pourer ?? (options.scale ? "robot" : "hand") });
    cleanUp.defer(() => rig.close());
    const collection = new Collection(rig, options, { pace: real ? "real" : "fast", interrupted }, guide);
    const first = await collection.check();
    const terminal = terminalOperator(rig, [], { json, isWatched: rig.isReal });
    // The guide asks its own questions.
    const operator = real ? atTheRig(terminal, { json, yes: true }, interrupted) : terminal;
    cleanUp.defer(() => operator.close());
    return await collection.run(first, operator);
  });
}
