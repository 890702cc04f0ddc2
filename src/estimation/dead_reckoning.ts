/**
 * What `--stop tilt` believes: the same model of the source, driven by the measured tilt from a guess of how full it
 * is, and corrected by no sensor. It is the baseline that the sensors have to beat.
 */
import type { Setup } from "../messages.ts";
import { bisect } from "../numbers.ts";
import { capacityMl } from "../physics/container.ts";
import { retainedMl } from "../physics/source.ts";
import { containerPriors, flowPriors, type Hypothesis, hypothesisOf, onsetHeadDeg } from "./hypotheses.ts";

/** A source is given somewhat more than the container holds, and is not carried brim full. The guess is midway. */
const LEAST_CONTAINERS = 1.15;
const FULLEST_SOURCE = 0.85;

export function guessedHypothesis(setup: Setup): Hypothesis {
  const source = setup.source!;
  const heldMl = (LEAST_CONTAINERS * capacityMl(setup.container) + FULLEST_SOURCE * retainedMl(source, 0)) / 2;
  const onsetDeg = setup.content.reposeDeg + bisect(0, 90, (tiltDeg) => retainedMl(source, tiltDeg) < heldMl);
  const [flow] = flowPriors(setup);
  const pose = { tiltDeg: onsetDeg + onsetHeadDeg(setup, flow, onsetDeg), slackDeg: 0 };
  return hypothesisOf(setup, containerPriors(setup, null)[0], { flow, pose });
}
