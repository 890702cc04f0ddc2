/** Another arm and scale. The simulator's world stands in for their drivers: put yours in its place. */
import { pour, TimerQueue } from "psnn";
import { filter, interval, map, share, tap } from "rxjs";
import { drawScenario } from "../../src/simulator/scenario.ts";
import { VESSELS } from "../../src/simulator/vessels.ts";
import { World } from "../../src/simulator/world.ts";

const cup = VESSELS.find(({ container }) => container.name === "plastic-cup")!;
const scenario = drawScenario({ to: { unit: "g", value: 150 }, container: cup, content: "water" }, 1);
const world = new World(scenario);
const clock = new TimerQueue();
const every10Ms = interval(10, clock).pipe(tap(() => world.step()), share());

const report = await pour(
  {
    arm: {
      command: (tiltDeg) => world.command(tiltDeg),
      tiltsDeg: every10Ms.pipe(map(() => world.measuredTiltDeg())),
      lagS: 0.28,
    },
    scale: {
      weightsG: every10Ms.pipe(filter((step) => step % 10 === 0), map(() => world.weightG())),
      stepG: world.scale.stepG,
      lagS: 0.4,
    },
    microphone: { chunks: every10Ms.pipe(map(() => world.sound())), lagS: 0.03 },
    source: scenario.source,
    gapMm: scenario.gapMm,
    simulatedClock: clock,
  },
  { to: "150g", container: "plastic-cup", record: Deno.args[0] },
);

console.log(JSON.stringify({ ...report, truly_poured_g: world.truth.pouredG }));
