/**
 * Times the control loop of simulated pours in real time, with the model in its Worker, as on a real rig: from a
 * window's last sound until the first command that has taken its reading into account.
 */
import { driveTrial } from "../../actors/trial.ts";
import { asDescribed } from "../../src/control/plan.ts";
import { openInference } from "../../src/devices/inference.ts";
import { shippedModel, trial } from "../support/trials.ts";
import { figure, quantile } from "./speed_meter.ts";

const POURS = 10;

export async function timeLoop() {
  const [tripsMs, delaysMs] = [[], []];
  for (let seed = 1; seed <= POURS; seed++) {
    const { setup, devices } = trial({ seed, container: "random" });
    using worker = await openInference(shippedModel.dir, asDescribed(setup));
    const [closedMs, answered] = [[], []];
    let soundMs = 0;
    const note = (message) => {
      const nowMs = performance.now();
      if (message.type === "sound") soundMs = nowMs;
      if (message.type === "window") closedMs[message.index] = soundMs;
      if (message.type === "reading") tripsMs.push(nowMs - closedMs[answered[answered.push(message.window) - 1]]);
      if (message.type === "command") delaysMs.push(...answered.splice(0).map((index) => nowMs - closedMs[index]));
    };
    await driveTrial(
      setup,
      { ...devices, inference: worker.run },
      { pace: "real", watch: ({ messages$ }) => messages$.subscribe(note) },
    );
  }
  const row = (timesMs) => ({
    windows: timesMs.length,
    "median ms": figure(quantile(timesMs, 0.5)),
    "99 % within ms": figure(quantile(timesMs, 0.99)),
    "worst ms": figure(Math.max(...timesMs)),
  });
  console.table({ "to the model's reading": row(tripsMs), "to the arm's command": row(delaysMs) });
}
