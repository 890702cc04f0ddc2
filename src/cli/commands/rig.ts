import { Argument, type Command, Option } from "commander";
import { command, exitWith } from "./shared.ts";

const ARM_ACTIONS = ["status", "enable", "reset", "grip", "release", "ready", "upright"] as const;
const CALIBRATION_STEPS = ["pose", "arm-lag", "sensor-lags"] as const;
export type ArmAction = typeof ARM_ACTIONS[number];
export type CalibrationStep = typeof CALIBRATION_STEPS[number];

const rigOption = (): Option => new Option("--rig <file>", "the rig file").default("rig.toml");

export const rigCommands: Command[] = [
  command(
    "doctor",
    "List this computer's devices, or check those of a rig. Nothing moves.",
    "deno task doctor --rig rig.toml",
  )
    .option("--rig <file>", "check each device that this rig file names, or hand")
    .addOption(new Option("--write <file>", "write a starter rig file from what is found").conflicts("rig"))
    .option("--json", "print one JSON line a device")
    .action(exitWith(async (options) => await (await import("../doctor.ts")).doctor(options))),
  command(
    "calibrate",
    "Teach the pose and the source, measure the lags, or save a container. It asks as it goes.",
    "deno task calibrate --rig rig.toml --container blue-mug",
  )
    .addArgument(new Argument("[step]", "only this step (default: all that the rig has)").choices(CALIBRATION_STEPS))
    .addOption(rigOption())
    .option("--container <name>", "save a container instead: shape, sizes, capacity, pose and crop")
    .option("--json", "print one JSON line for each section that is saved")
    .action(exitWith(async (step, options) => await (await import("../calibrate.ts")).calibrate(step, options))),
  command(
    "arm",
    "Look after the robot. From power-on: enable, ready, grip. After an e-stop: reset, enable, upright.",
    "deno task arm ready --rig rig.toml",
  )
    .addArgument(
      new Argument("<action>", "ready goes to the taught pose; upright tilts the source back").choices(ARM_ACTIONS),
    )
    .addOption(rigOption())
    .option("--container <name>", "use this container's own pose")
    .option("--empty", "the source is empty, so it may be tipped or let sink")
    .option("--yes", "do not wait for Enter")
    .option("--json", "print the robot's state as one JSON line")
    .action(exitWith(async (action, options) => await (await import("../arm.ts")).arm(action, options))),
];
