/** A bank of filters, one for each hypothesis that is still in the running, weighted by likelihood. */
import type { Setup } from "../messages.ts";
import { WINDOW_S } from "../units.ts";
import {
  branchOf,
  type ContainerPrior,
  type FlowPrior,
  flowPriors,
  type Hypothesis,
  hypothesisOf,
  logSum,
  movedInto,
  setLogSum,
  thinnessOf,
} from "./hypotheses.ts";
import { detect, type Detection, type LevelReading, readLevel, weigh, type Weighing } from "./measurements.ts";
import { HAZARDS_PER_S, MODEL, SCALE } from "./parameters.ts";
import { flowOf, isLaw, type Pose, Process, shownGPerS, STATE } from "./process.ts";
import { hasBothStates, switchStreams } from "./stream.ts";

export const STEP_S = 0.05;

/** All that the sensors said in one step. */
export interface Step {
  atS: number;
  /** Midway through it. */
  pose: Pose;
  weighings: Weighing[];
  detections: Detection[];
  /** If a splash has just set in: how long ago that left the lip. */
  splashAgeS?: number;
}

/** A flow is noticed late. These are the times since it may have begun, as multiples of the sensor's delay. */
const ONSET_AGES = [0.45, 0.75, 1.1, 1.7, 2.8];
/** After a splash it is known better. It may have been inaudible for this long. */
const SILENT_TIMES_S = [0, 0.1, 0.25];
const REMEMBERED_STEPS = 80;
const STEPS_BETWEEN_ONSETS = 5;
/** Log weights: how far behind the leader a hypothesis is dropped, and how far behind one of its own kind. */
const [HOPELESS, OUTRANKED] = [25, 7];
/** A flow that is kept is at most this far behind, so that it soon takes the lead when a source floods. Tuned. */
const HELD_READY = 4.5;
/** Onsets and laws that have not been told apart by then never will be, and the best few stand for them all. */
const [YOUNG_STEPS, MOST_YOUNG, MOST_OLD] = [30, 20, 3];

/** A container that is this far behind needs only these few flows, to keep up with the pour. */
const [UNLIKELY, MOST_UNLIKELY] = [3, 2];

const heaviestFirst = (a: Hypothesis, b: Hypothesis): number => b.logWeight - a.logWeight;

export class Bank {
  hypotheses: Hypothesis[];
  /** The heaviest with no fault, of the likeliest container. The pour is steered by it. */
  leader: Hypothesis;
  /** The leader, and the other ways in which its flow may have come. */
  rivals: Hypothesis[];
  /** For the leader: the share of each sensor's last innovation by which its amount moved. */
  readonly gains = { scale: 0, audio: 0, vision: 0 };
  readonly process: Process;
  readonly #flows: FlowPrior[];
  readonly #audibleGPerS: number;
  /** Each with the log weight that no flow had before it. */
  readonly #history: { step: Step; logWeight: number }[] = [];
  #stepsSinceOnset = Infinity;

  constructor(private readonly setup: Setup, private readonly containers: ContainerPrior[]) {
    this.process = new Process(setup);
    this.#flows = flowPriors(setup);
    this.#audibleGPerS = MODEL.audibleMlPerS * setup.content.densityGPerMl / thinnessOf(setup) ** 20;
    this.hypotheses = containers.map((container) => hypothesisOf(setup, container));
    this.leader = this.hypotheses[0];
    this.rivals = [this.leader];
  }

  get healthy(): Hypothesis[] {
    return this.hypotheses.filter(({ fault }) => !fault);
  }

  /** Puts one hypothesis in the place of them all. */
  assume(hypothesis: Hypothesis): void {
    [this.hypotheses, this.rivals, this.leader] = [[hypothesis], [hypothesis], hypothesis];
  }

  /** What passed for a flow was none, by which time the hypothesis that said so may have been dropped. */
  takeBackFlow(): void {
    if (!this.leader.driver) return;
    const logWeight = logSum(this.hypotheses);
    this.hypotheses = this.containers.map((container) => hypothesisOf(this.setup, container));
    setLogSum(this.hypotheses, logWeight);
    this.#prune();
  }

  step(step: Step): void {
    const idle = this.healthy.filter(({ driver }) => !driver);
    const logWeight = logSum(idle) - Math.log(this.containers.reduce((sum, { chance }) => sum + chance, 0));
    if (this.#history.push({ step, logWeight }) > REMEMBERED_STEPS) this.#history.shift();
    this.#stepsSinceOnset++;
    if (this.leader.driver) this.#supposeFaults();
    this.hypotheses = this.#advanced(this.hypotheses, step);
    this.#revise(step);
  }

  /** Adds a model's reading to the last step, so that the very next command rests on it. */
  amend(detection: Detection, levels: LevelReading[]): void {
    const last = this.#history.at(-1)?.step;
    if (!last) return;
    last.detections.push(detection);
    const added = { ...last, weighings: [], detections: [detection] };
    this.hypotheses = this.#corrected(this.hypotheses, added);
    this.#readLevels(levels, last);
    this.#revise(added);
  }

  #revise(step: Step): void {
    if (!this.leader.driver && this.#stepsSinceOnset >= STEPS_BETWEEN_ONSETS) this.#supposeOnsets(step);
    this.#prune();
  }

  #advanced(hypotheses: Hypothesis[], step: Step): Hypothesis[] {
    const moving = new Set(hypotheses.flatMap((each) => each.unseen ? [each, each.unseen] : each));
    for (const each of moving) {
      if (!hasBothStates(each)) this.process.switchStream(each.filter.state, each.driver, step.pose);
      this.process.predict(each.filter, each.driver, step.pose, STEP_S);
    }
    return this.#corrected(switchStreams(hypotheses, this.process, step.pose, STEP_S), step);
  }

  #corrected(hypotheses: Hypothesis[], { atS, pose, weighings, detections }: Step): Hypothesis[] {
    for (const weighing of weighings) hypotheses = this.#weighed(hypotheses, weighing, atS);
    // What is heard now left the lip a while ago.
    const heardPose = this.#history.findLast(({ step }) => step.atS < atS - 0.25)?.step.pose ?? pose;
    for (const detection of detections) {
      for (const hypothesis of hypotheses) {
        const flow = flowOf(hypothesis.filter.state, hypothesis.driver, heardPose);
        detect(hypothesis, detection, flow / (flow + this.#audibleGPerS));
      }
    }
    return hypotheses;
  }

  /** A level says which flow is right, and nothing of whether there is one. */
  #readLevels(levels: LevelReading[], { atS, pose }: Step): void {
    const flowing = this.hypotheses.filter(({ driver }) => driver);
    const before = logSum(flowing);
    for (const level of levels) {
      for (const hypothesis of flowing) {
        const gain = readLevel(hypothesis, level, flowOf(hypothesis.filter.state, hypothesis.driver, pose), atS);
        if (hypothesis === this.leader) this.gains[level.by] = gain;
      }
    }
    setLogSum(flowing, before);
  }

  /** A weight says which of a robot's flows is right. That one container's filters fit it better is only luck. */
  #weighed(hypotheses: Hypothesis[], weighing: Weighing, nowS: number): Hypothesis[] {
    const isFlowing = ({ driver, fault }: Hypothesis): boolean => isLaw(driver) && !fault;
    const byContainer = (some: Hypothesis[]): Map<ContainerPrior, Hypothesis[]> =>
      Map.groupBy(some, ({ container }) => container);
    const flowed = hypotheses.filter(isFlowing);
    const before = new Map([...byContainer(flowed)].map(([container, some]) => [container, logSum(some)]));
    const totalBefore = logSum(flowed);
    const weighed = hypotheses.flatMap((hypothesis) => {
      const { gain, knocked } = weigh(hypothesis, weighing, nowS);
      if (hypothesis === this.leader) this.gains.scale = gain;
      return knocked ? [hypothesis, knocked] : [hypothesis];
    });
    const flowing = weighed.filter(isFlowing);
    const logLikelihood = logSum(flowing) - totalBefore;
    for (const [container, some] of byContainer(flowing)) setLogSum(some, before.get(container)! + logLikelihood);
    return weighed;
  }

  /** Each fault may begin at any step. Only its likeliest beginning is kept, with the weight of them all. */
  #supposeFaults(): void {
    const { leader } = this;
    for (const fault of ["ended", "stuck"] as const) {
      if (fault === "stuck" && !this.setup.sensors.includes("scale")) continue;
      const logWeight = leader.logWeight + Math.log(HAZARDS_PER_S[fault] * STEP_S);
      const earlier = this.hypotheses.find((hypothesis) => hypothesis.fault === fault);
      if (earlier && earlier.logWeight > logWeight + OUTRANKED / 2) {
        earlier.logWeight = logSum([earlier, { logWeight }]);
      } else if (fault === "stuck") this.hypotheses.push(branchOf(leader, { fault, logWeight }));
      else this.hypotheses.push(this.#endedNow(logWeight, earlier));
    }
  }

  #endedNow(logWeight: number, earlier?: Hypothesis): Hypothesis {
    const { leader } = this;
    // While the flow is in doubt, the leader bends its law to fit. What goes unseen follows the law from before that.
    const isInDoubt = earlier && earlier.logWeight > leader.logWeight - OUTRANKED / 2;
    const { filter, driver } = isInDoubt ? earlier.unseen! : branchOf(leader, {});
    const unseen = { filter, driver, endedAtGPerS: shownGPerS(filter.state) };
    const ended = branchOf(leader, { fault: "ended", logWeight, driver: null, unseen });
    // It stands for every ending until a sensor could tell it from the next.
    ended.filter.addNoise(STATE.pouredG, (shownGPerS(leader.filter.state) * this.setup.lagS.scale / 2) ** 2);
    return ended;
  }

  /** At a sign of a first flow, starts a filter for each time and way in which it may have begun, and catches up. */
  #supposeOnsets({ weighings, detections, splashAgeS }: Step): void {
    const isWeighed = weighings.some(({ addedG, stepG }) => addedG > 2 * SCALE.noiseG + stepG / 2);
    if (!isWeighed && !detections.some(({ isHeard }) => isHeard)) return;
    const { setup } = this;
    // The fall takes about as long as a window does.
    const delayS = setup.lagS[isWeighed ? "scale" : "mic"] + WINDOW_S;
    const agesS = splashAgeS
      ? SILENT_TIMES_S.map((silentS) => splashAgeS + silentS)
      : ONSET_AGES.map((age) => age * delayS);
    // A robot's flow is the same into any container, so it is caught up only once.
    const groups = setup.pourer === "hand" ? this.containers.map((container) => [container]) : [this.containers];
    const flowing = groups.flatMap((containers) => {
      const flows = this.#caughtUp(containers[0], agesS);
      return containers.flatMap((container) => movedInto(container, flows));
    });
    this.hypotheses = [...this.hypotheses.filter(({ driver, fault }) => !driver || fault), ...flowing];
    this.#stepsSinceOnset = 0;
  }

  /** Each flow that may have begun at one of these times ago, with all that has been weighed and heard of it since. */
  #caughtUp(container: ContainerPrior, agesS: number[]): Hypothesis[] {
    const { setup } = this;
    let flowing: Hypothesis[] = [];
    this.#history.forEach(({ step, logWeight }, at) => {
      const age = agesS.findIndex((ageS) => Math.round(ageS / STEP_S) === this.#history.length - at);
      const canFlow = setup.pourer === "hand" || step.pose.tiltDeg > 0.5;
      if (age >= 0 && canFlow) {
        const spanS = ((agesS[age + 1] ?? agesS[age]) - (agesS[age - 1] ?? 0)) / 2;
        const begun = this.#flows.map((flow) => hypothesisOf(setup, container, { flow, pose: step.pose }));
        for (const hypothesis of begun) hypothesis.logWeight += logWeight + Math.log(HAZARDS_PER_S.onset * spanS);
        flowing.push(...begun);
      }
      if (flowing.length) flowing = this.#advanced(flowing, step);
    });
    return flowing;
  }

  #prune(): void {
    const healthyLogWeight = logSum(this.healthy);
    const isYoung = this.#stepsSinceOnset < YOUNG_STEPS;
    const groups = Map.groupBy(
      this.hypotheses.sort(heaviestFirst).filter(({ logWeight }) => !(logWeight < healthyLogWeight - HOPELESS)),
      ({ container, driver, fault, knockedAtS }) =>
        fault ?? 4 * this.containers.indexOf(container) + (driver ? 2 : 0) + (knockedAtS === null ? 0 : 1),
    );
    const kinds = [...groups.values()].map((kind) => {
      const [best] = kind;
      const isUnlikely = best.container !== this.leader.container && logSum(kind) < healthyLogWeight - UNLIKELY;
      const most = isUnlikely ? MOST_UNLIKELY : isYoung ? MOST_YOUNG : MOST_OLD;
      // A flow is kept or dropped with both states of its stream.
      const flows = [...Map.groupBy(kind, ({ origin }) => origin).values()];
      // A steady tilt cannot tell a small source from a flooded one, nor can the ear. So the best of each law stays.
      const isBestOfLaw = (at: number): boolean =>
        best.container === this.leader.container &&
        flows.findIndex(([{ driver }]) => driver === flows[at][0].driver) === at;
      const keptFlows = best.fault
        ? [[best]]
        : flows.filter(([{ logWeight }], at) =>
          (at < most && !(logWeight < best.logWeight - OUTRANKED)) || isBestOfLaw(at)
        );
      const [kept, logWeight] = [keptFlows.flat(), logSum(kind)];
      for (const states of keptFlows) {
        const lift = Math.max(0, best.logWeight - HELD_READY - states[0].logWeight);
        for (const hypothesis of states) hypothesis.logWeight += lift;
      }
      setLogSum(kept, logWeight);
      // A fault that has not been acted on must not be so sure that nothing can undo it.
      if (best.fault) best.logWeight = Math.min(best.logWeight, healthyLogWeight + OUTRANKED);
      return kept;
    });
    this.hypotheses = kinds.flat();
    this.rivals = kinds.filter(([{ fault }]) => !fault).reduce((best, kind) =>
      logSum(kind) > logSum(best) ? kind : best
    );
    [this.leader] = this.rivals;
  }
}
