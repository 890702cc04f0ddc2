/** Usage: deno run -A tests/bench/faults.ts TRIALS [FIRST_SEED] [FAULT]. FAULT is `random`, `none` or one kind. */
import { campaignTrial } from "../support/campaign.ts";

const [count, first = 1] = Deno.args.slice(0, 2).map(Number);
const totals = {};
const worstSpillsG = {};
for (let seed = first; seed < first + count; seed++) {
  const { report, kind, exception, wrongs, command } = await campaignTrial(seed, Deno.args[2] ?? "random");
  for (const name of [report.outcome, ...wrongs]) totals[name] = (totals[name] ?? 0) + 1;
  if (exception) worstSpillsG[exception] = Math.max(worstSpillsG[exception] ?? 0, report.spilled_g);
  if (wrongs.length) {
    const { container, content, outcome, reason, poured_g, target_g, spilled_g } = report;
    console.log(
      `${wrongs}: ${kind ?? ""} ${content} ${container} ${outcome} ${poured_g}/${target_g} g, spilled ${spilled_g} g (${
        reason?.slice(0, 40)
      })\n  ${command}`,
    );
  }
}
console.log(totals, worstSpillsG);
