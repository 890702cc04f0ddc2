/** Goes through a pour's motion slowly, with an empty source and no sensor. */
import { type ArmJob, openArm } from "../devices/baxter/arm.ts";
import { type Sweep, sweep } from "../devices/baxter/sweep.ts";
import { round } from "../numbers.ts";
import { loadRig, type RigFile } from "../rig/file.ts";
import { contentNamed } from "../rig/names.ts";
import { baxterSettings, motionOf } from "../rig/settings.ts";
import { keyboard } from "./keyboard.ts";
import { examineArm, refuseArm, refuseUnlessOk } from "./real_sensors.ts";
import { containerFor, type RigOptions } from "./real_station.ts";
import { interruptibly } from "./signals.ts";
import type { Order } from "./station.ts";
import { Terminal } from "./terminal.ts";

const DEG_PER_S = 12;

/** Checks the arm, asks, and sweeps it. Null if the answer was no. */
export async function emptySweep(
  rig: RigFile,
  wish: Pick<Order, "container" | "content"> & { yes?: boolean; mostDeg?: number },
  interrupted: AbortSignal,
): Promise<Sweep | null> {
  const { path, limits } = motionOf(rig, contentNamed(rig, wish.content), containerFor(rig, wish.container)?.pose);
  const job: ArmJob = { settings: baxterSettings(rig), hold: path.hold, limits, quietsSonar: false };
  refuseUnlessOk(await examineArm(rig));
  await using arm = await openArm(job).catch(refuseArm);
  const toDeg = Math.min(limits.maxTiltDeg, wish.mostDeg ?? Infinity);
  console.error(`The source will tilt slowly by ${toDeg} degrees, and back. Any key stops it.`);
  if (!wish.yes && !await keyboard.confirm("The source must be EMPTY.", interrupted)) return null;
  return await keyboard.stoppable(interrupted, (stopped) => sweep(arm, toDeg, DEG_PER_S, stopped));
}

export async function dryRun(
  path: string,
  options: RigOptions & Pick<Order, "container" | "content">,
): Promise<number> {
  const rig = loadRig(path);
  const result = await interruptibly((interrupted) => emptySweep(rig, options, interrupted));
  if (!result) return 1;
  const { tilts, trouble, isUpright } = result;
  const furthestDeg = round(Math.max(0, ...tilts.map(({ tiltDeg }) => tiltDeg)), 1);
  new Terminal().print(
    options.json
      ? JSON.stringify({ dry_run: true, reason: trouble, tilt_deg: furthestDeg, upright: isUpright })
      : `Dry run ${trouble ? `cut short (${trouble})` : "done"}: tilted by ${furthestDeg} degrees, ` +
        (isUpright ? "and upright again." : "AND THE SOURCE IS NOT UPRIGHT."),
  );
  return trouble || !isUpright ? 1 : 0;
}
