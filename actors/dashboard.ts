/** Tells the dashboard's journal of a live trial. If it fails, the pour goes on and the page says so. */
import { merge, mergeMap } from "rxjs";
import type { Journal } from "../src/dashboard/journal.ts";
import { Narrator } from "../src/dashboard/narrator.ts";
import { messageOf } from "../src/errors.ts";
import type { Setup } from "../src/messages.ts";
import { recordedOutput } from "../src/recording/format.ts";
import type { Truth } from "../src/recording/report.ts";
import { startActor } from "./actor.ts";
import type { TrialStreams } from "./trial.ts";

export function dashboard(journal: Journal, setup: Setup, streams: TrialStreams, truth?: () => Truth): void {
  const narrator = new Narrator(setup);
  const inputs$ = streams.envelopes$.pipe(mergeMap((envelope) => {
    if (truth && envelope.input.type === "tick") narrator.truth = truth();
    return narrator.input(envelope);
  }));
  const outputs$ = streams.messages$.pipe(mergeMap((message) => {
    const output = recordedOutput(message);
    return output ? narrator.output(output) : [];
  }));
  startActor("dashboard", merge(inputs$, outputs$), {
    next: (news) => journal.add(news),
    error: (error) =>
      journal.add({ type: "warning", atS: narrator.nowS, reason: `the page can show no more: ${messageOf(error)}` }),
  });
}
