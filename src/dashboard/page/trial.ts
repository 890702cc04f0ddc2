/** Shows one moment of a trial in every panel. */
import type { Cue } from "../../messages.ts";
import type { Head } from "../protocol.ts";
import { drawCamera } from "./camera.ts";
import { lightChart } from "./chart.ts";
import { byId, onChange, say } from "./dom.ts";
import { logView } from "./log.ts";
import { countBy, type Reel } from "./reel.ts";
import { drawSensors } from "./sensors.ts";
import { timelineView } from "./timeline.ts";
import { drawVessel } from "./vessel.ts";
import { factsOf, figure, outcomeText, stateName } from "./words.ts";

const CUE_WORDS: Record<Cue, string> = { pour: "Pour now", slow: "Slow down", stop: "Stop pouring" };

function drawHead(head: Head): void {
  say("name", head.name ?? (head.seed === null ? null : `seed ${head.seed}`));
  say("target", `of ${Math.round(head.target)} ${head.unit}`);
  byId("facts").replaceChildren(...factsOf(head));
}

function drawSummary(reel: Reel, atS: number): void {
  const row = reel.rowAt(atS);
  const transition = reel.transitions[countBy(reel.transitions, atS) - 1];
  say("estimate", `${Math.round(row?.estimate ?? 0)}`);
  say("state", transition ? stateName(transition) : "idle");
  byId("state").dataset.state = transition?.state ?? "idle";
  const { unit } = reel.head;
  const report = atS >= reel.endS ? reel.report : null;
  const progress = row &&
    `${Math.round(row.low)} to ${Math.round(row.high)} ${unit} · ${figure(row.flowPerS, unit)}/s · ` +
      `${figure(row.stillToLand, unit)} still to land`;
  say("progress", report ? outcomeText(report) : progress ?? "Not started");
  byId("progress").className = !report ? "" : report.outcome === "reached" && !report.spilled_g ? "good" : "bad";
  const cue = report ? undefined : reel.cueAt(atS);
  say("cue", cue ? CUE_WORDS[cue] : null);
  byId("cue").className = cue ?? "";
}

export function trialView(seek: (atS: number) => void): (reel: Reel, atS: number, isLive: boolean) => void {
  const [drawLog, drawTimeline] = [logView(seek), timelineView(seek)];
  const changed = {
    head: onChange(drawHead),
    chart: onChange(lightChart),
    vessel: onChange(drawVessel),
    camera: onChange(drawCamera),
  };
  return (reel, atS, isLive) => {
    const { head, transitions } = reel;
    const row = reel.rowAt(atS);
    const past = countBy(transitions, atS);
    changed.head(head);
    changed.chart(transitions[past - 2], transitions[past - 1]);
    changed.vessel(head, row);
    changed.camera(head, reel.pictureAt(atS));
    drawSummary(reel, atS);
    drawSensors(head.setup, row);
    drawTimeline(reel, atS, isLive);
    drawLog(reel, atS);
  };
}
