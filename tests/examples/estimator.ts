/** The estimator in one's own program: says when the pour in a recording reaches three quarters. */
import { listen } from "psnn";

for await (const { timeS, fill, headspaceMm } of listen(Deno.args[0])) {
  if (fill < 0.75) continue;
  console.log(`Stop at ${timeS} s, with ${headspaceMm.toFixed(0)} mm to the rim.`);
  break;
}
