/** The two sides of a series of trials: the rig that they run on, and whoever asks for them. */
import type { TrialStreams } from "../../actors/trial.ts";
import { mismatchOf, type Model } from "../../models/model.ts";
import type { Rig } from "../devices/ports.ts";
import { InputError } from "../errors.ts";
import type { Sensor, Setup, Target } from "../messages.ts";
import type { TrialReport, Truth } from "../recording/report.ts";

/** One pour, as it was asked for. Containers and contents are as typed, since each station knows its own names. */
export interface Order {
  to?: Target;
  container?: string;
  content?: string;
  seed: number;
}

/** How every trial of a series is steered. */
export interface Steering {
  /** Null to steer by the scale alone. The other sensors are still recorded. */
  model: Model | null;
  use?: Sensor[];
  stop: Setup["stopRule"];
}

/** A trial that is ready to run. Nothing has moved. */
export interface Trial {
  setup: Setup;
  rig: Rig;
  /** Null if no model steers. */
  model: Model | null;
  /** Waits for what was just put on the scale to show in full. */
  settle?(): Promise<void>;
  /** Learns from how the trial ended, and adds that to its report. */
  learn?(report: TrialReport): TrialReport;
  /** In the simulator only. */
  simulation?: { seed: number; truth(): Truth; fault?: { kind: string; atS: number } };
}

/** A rig whose devices outlive trials. */
export interface Station {
  isReal: boolean;
  /** One line that says what it is. */
  notice: string;
  /** The names that an order may use. */
  containers: string[];
  contents: string[];
  /** Throws an `InputError` for an order that cannot be met. It touches no device. */
  check(order: Order): void;
  /** Checks the devices too. The trial's clock starts when it is run, however much later that is. */
  prepare(order: Order): Promise<Trial>;
  close(): Promise<void>;
}

/** The terminal, or the dashboard. */
export interface Operator {
  /** Null when there are no more, or the program was interrupted. */
  nextOrder(): Promise<Order | null>;
  /** The order could not be met. Throwing the error ends the series. */
  refuse(error: InputError): void;
  /** Whether the trial may move. */
  confirm(trial: Trial): Promise<boolean>;
  /** Called before anything happens. `stop` ends the pour, and `by` finishes the words "stopped by". */
  watch(trial: Trial, streams: TrialStreams, stop: (by: string) => void): void;
  finish(report: TrialReport): void;
  close(): Promise<void>;
}

/** Which sensors steer, of those that a rig has, and the model if all of its inputs are among them. */
export function steeringOf(
  { model, use, stop }: Steering,
  present: readonly Sensor[],
  pourer: Setup["pourer"] = "robot",
): { sensors: Sensor[]; model: Model | null } {
  if (stop === "tilt") {
    if (use) throw new InputError("--stop tilt steers by no sensor. Drop --use, or choose another --stop.");
    if (pourer === "hand") throw new InputError("A person's tilt is not measured. Drop --pourer, or --stop tilt.");
    return { sensors: [], model: null };
  }
  const sensors = use ?? (model?.trainedFor ? model.inputs : [...present]);
  const absent = sensors.find((sensor) => !present.includes(sensor));
  if (absent) throw new InputError(`The rig has no ${absent}. Add it to the rig file, or change --use.`);
  // A person who is collecting can watch the level and stop by themselves.
  const steersItself = pourer === "hand" && stop === "weigh";
  if (!model && !sensors.includes("scale") && !steersItself) {
    throw new InputError("Nothing would steer without a scale. Add one to the rig file.");
  }
  const unread = model?.inputs.find((sensor) => !sensors.includes(sensor));
  if (unread && !sensors.includes("scale")) {
    throw new InputError(
      `${model!.name} needs the ${unread}, so nothing would steer. Add ${unread} or scale to --use.`,
    );
  }
  return { sensors, model: unread ? null : model };
}

/**
 * A model that learned one container's picture sees nothing in another, least of all an opaque one, and pours on until
 * the source is empty. The simulator lets one that also hears try, to show how it fails.
 */
export function refuseBlind(
  model: Model | null,
  setup: Pick<Setup, "container" | "isContainerKnown" | "content" | "sensors" | "pourer">,
  isReal: boolean,
): void {
  if (!model?.trainedFor || !model.inputs.includes("camera") || setup.sensors.includes("scale")) return;
  if (model.inputs.includes("mic") && !(isReal && setup.pourer === "robot")) return;
  const doubt = setup.isContainerKnown
    ? mismatchOf(model, setup)
    : `${model.name} knows only ${model.trainedFor.container.name}, and no container is named`;
  if (!doubt) return;
  throw new InputError(`The camera may not see this pour: ${doubt}. Add scale to --use, or use a model made for it.`);
}
