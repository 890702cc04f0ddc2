/** How far each form of a recording reads from the clean one: `deno run -A tests/bench/forms.ts FILE...`. */
import { mean, round } from "../../src/numbers.ts";
import { inScratch, psnn } from "../support/cli.ts";
import { fillsApart, POOR_FORMS, SOUND_FORMS, writeForms } from "../support/forms.ts";
import { ffmpeg } from "../support/peers.ts";

const byForm = {};
for (const path of Deno.args) {
  await inScratch(async (dir) => {
    await ffmpeg("-i", path, "-ac", "1", "-ar", "16000", `${dir}/clean.wav`);
    const names = await writeForms(`${dir}/clean.wav`, { ...SOUND_FORMS, ...POOR_FORMS }, dir);
    const lines = (await psnn(["listen", "--json", "--", "clean.wav", ...names], { cwd: dir })).lines();
    for (const name of names) (byForm[name] ??= []).push(fillsApart(lines, "clean.wav", name));
  });
}
const percent = (share) => round(100 * share, 1);
console.table(
  Object.entries(byForm).map(([form, pours]) => ({
    form,
    "mean %": percent(mean(pours.map(mean))),
    "worst pour %": percent(Math.max(...pours.map(mean))),
    "worst window %": percent(Math.max(...pours.flat())),
  })),
);
