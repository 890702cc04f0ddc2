/** Builds what a trial's core is told. Every kind of rig goes through here, so all refuse the same requests. */
import { mismatchOf, type Model, modelRecord, objectionToEar } from "../../models/model.ts";
import { refuseTooLittle } from "../control/goal.ts";
import { defaultLimits, describedOrUsual } from "../control/plan.ts";
import { InputError } from "../errors.ts";
import type { Sensor, Setup, Target } from "../messages.ts";
import type { Container } from "../physics/container.ts";
import type { Content } from "../physics/contents.ts";
import { targetFill } from "../physics/target.ts";

/** How every trial of a series is steered. */
export interface Steering {
  /** Null to steer by the scale alone. The other sensors are still recorded. */
  model: Model | null;
  use?: Sensor[];
  stop: Setup["stopRule"];
  tolerance?: Setup["tolerance"];
}

/** What a rig knows of itself. */
export interface RigConfig extends
  Pick<
    Setup,
    "pourer" | "lagS" | "armLagS" | "source" | "gapMm" | "scaleStepG" | "crop" | "sourceName" | "mayBeTared"
  > {
  isReal: boolean;
  /** The sensors that it has. */
  present: readonly Sensor[];
  /** How far its arm can tilt, where that may be less than the usual limit. */
  maxTiltDeg?: number;
}

/** A request, with its names looked up. */
export interface Task {
  target: Target;
  /** Null if its size is unknown. */
  container: Container | null;
  hasStandInShape?: boolean;
  emptyG?: number;
  content: Content;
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
function refuseBlind(
  model: Model | null,
  setup: Pick<Setup, "container" | "isContainerKnown" | "content" | "sensors" | "pourer">,
  isReal: boolean,
): void {
  if (!model?.trainedFor || !model.inputs.includes("camera") || setup.sensors.includes("scale")) return;
  if (model.inputs.includes("mic") && !(isReal && setup.pourer === "robot")) return;
  const mismatch = setup.isContainerKnown
    ? mismatchOf(model, setup)
    : `${model.name} knows only ${model.trainedFor.container.name}, and no container is named`;
  if (!mismatch) return;
  throw new InputError(
    `The camera may not see this pour: ${mismatch}. Add scale to --use, or use a model made for it.`,
  );
}

/** Throws an `InputError` for a task that this rig cannot do. The model is null unless it steers. */
export function buildSetup(task: Task, steering: Steering, config: RigConfig): { setup: Setup; model: Model | null } {
  const { target, container, hasStandInShape, emptyG, content } = task;
  const { isReal, present, maxTiltDeg = Infinity, ...rig } = config;
  const { sensors, model } = steeringOf(steering, present, rig.pourer);
  // A scale can count out an amount, while the model watches the rim.
  if (container || !sensors.includes("scale")) targetFill(target, container, content);
  if (!container && !model && sensors.includes("scale")) {
    throw new InputError(
      "A scale alone cannot tell how full the container is. Add --container, or steer by the microphone too.",
    );
  }
  if (steering.stop === "tilt" && !rig.source) {
    throw new InputError("--stop tilt needs the source's sizes. Drop --hide-source.");
  }
  const inaudibility = model && objectionToEar(model, content, !isReal);
  const limits = defaultLimits(content);
  const setup: Setup = {
    ...rig,
    target,
    stopRule: steering.stop,
    ...describedOrUsual(container),
    ...hasStandInShape && { hasStandInShape },
    ...inaudibility && { isLevelInaudible: true },
    emptyG,
    tolerance: steering.tolerance,
    content,
    sensors,
    model: modelRecord(model),
    limits: { ...limits, maxTiltDeg: Math.min(limits.maxTiltDeg, maxTiltDeg) },
  };
  refuseBlind(model, setup, isReal);
  if (inaudibility && !(sensors.includes("scale") && container)) throw new InputError(inaudibility);
  refuseTooLittle(setup);
  return { setup, model };
}
