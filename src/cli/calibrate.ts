/** Teaches a rig: the pose and the source, a container, or the lags. */
import { InputError } from "../errors.ts";
import { HAND_RIG, loadRig } from "../rig/file.ts";
import { sensorsOf } from "../rig/settings.ts";
import { teachContainer } from "./calibrate_container.ts";
import { measureArmLag, measureSensorLags } from "./calibrate_lags.ts";
import { teachPose } from "./calibrate_pose.ts";
import type { CalibrationStep } from "./commands/rig.ts";
import { Lesson } from "./lesson.ts";
import { interruptibly } from "./signals.ts";

export interface CalibrateOptions {
  rig: string;
  container?: string;
  json?: boolean;
}

export async function calibrate(step: CalibrationStep | undefined, options: CalibrateOptions): Promise<number> {
  const { rig: path, container, json } = options;
  if (path === HAND_RIG) {
    throw new InputError("The built-in rig cannot be changed. Write your own with doctor --write rig.toml.");
  }
  if (step && container !== undefined) throw new InputError(`--container is a step of its own. Leave out "${step}".`);
  const rig = loadRig(path);
  await interruptibly(async (interrupted) => {
    const lesson = new Lesson(rig, interrupted, json);
    if (container !== undefined) return await teachContainer(lesson, container);
    const steps = { pose: teachPose, "arm-lag": measureArmLag, "sensor-lags": measureSensorLags };
    const isRobot = rig.arm?.kind === "baxter";
    const all = isRobot ? [teachPose, measureArmLag] : [];
    if (!isRobot || sensorsOf(rig).length) all.push(measureSensorLags);
    for (const run of step ? [steps[step]] : all) await run(lesson);
  });
  return 0;
}
