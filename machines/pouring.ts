/** The procedure of one pour. It holds the mode, the outcome and its reason, and never sees a sample. */
import { assign, setup } from "xstate";
import type { Plan } from "../src/control/plan.ts";
import { STOP_REASONS } from "../src/listening/stop_rule.ts";
import type { Estimate, Mode, Outcome } from "../src/messages.ts";
import { amountText } from "./amounts.ts";

export type Belief = Pick<
  Estimate,
  | "progressG"
  | "pouredSigmaG"
  | "stillToLandG"
  | "flowGPerS"
  | "readG"
  | "capacityG"
  | "targetG"
  | "aimG"
  | "toleranceG"
  | "slackG"
  | "advice"
  | "isStalled"
  | "isSettled"
  | "isSourceEmpty"
>;

export type PouringEvent =
  | { type: "start" }
  | { type: "stop"; reason: string }
  | { type: "fault"; reason: string }
  | ({ type: "estimate" } & Belief)
  | { type: "level"; isFull: boolean; mayBeFull?: boolean }
  /** With the newest estimate, unless the estimator has died. */
  | { type: "upright"; belief?: Belief };

export interface PouringContext extends Plan {
  mode: Mode;
  fullWindows: number;
  topUps: number;
  outcome: Outcome | null;
  reason: string | null;
  upright: boolean;
}

/** One Full window may be a mishearing; each further one costs 0.2 s of flow. */
export const FULL_WINDOWS = 2;
/** Long enough for the furthest tilt, and for a Baxter to stand still twice after contact. */
export const RETURN_TIMEOUT_S = 10;
/** A shortfall that may only be a mishearing is left. */
const TOP_UP_SIGMAS = 2;

const STOPPED_SHORT =
  "stopped short, as the level is too unsure to keep below the rim; start empty, quieten the room, or use a scale";

const FULL_FIRST = "the container was full before the target";

type Guard = (args: { context: PouringContext; event: PouringEvent }) => boolean;

function believes(test: (belief: Belief, context: PouringContext) => boolean): Guard {
  return ({ context, event }) => event.type === "estimate" && test(event, context);
}

const errorG = ({ progressG, targetG }: Belief): number => progressG - targetG;

/** A person takes a second to slow, and must have begun before they are told to. */
function isNear({ progressG, stillToLandG, flowGPerS, aimG, capacityG }: Belief, { pourer }: Plan): boolean {
  const nearG = pourer === "hand"
    ? (flowGPerS ? Math.max(1.5 * flowGPerS, aimG / 4) : 0)
    : Math.min(0.07 * capacityG, aimG / 2);
  return progressG + stillToLandG >= aimG - nearG;
}

function willReach(belief: Belief, { topUps, heldBackG }: PouringContext): boolean {
  const { progressG, stillToLandG, aimG, slackG, isStalled } = belief;
  // A top-up always begins stalled, and is for the whole of what is left.
  const leftG = topUps ? 0 : heldBackG + (isStalled ? slackG : 0);
  return progressG + stillToLandG + leftG >= aimG;
}

/** Only the rules that aim at a target can miss it. */
const isJudged = ({ outcome, rule }: PouringContext): boolean =>
  (outcome === "reached" || outcome === "overflow") && rule !== "weigh";

/** The last word on a pour, from the figure that it settled at. */
function judged(context: PouringContext, belief: Belief): Pick<PouringContext, "outcome" | "reason"> {
  const { outcome, reason, rule } = context;
  const isWithin = (share: number): boolean => Math.abs(errorG(belief)) <= share * belief.toleranceG;
  if (outcome === "overflow") {
    return reason !== FULL_FIRST && isWithin(0.5) ? { outcome: "reached", reason: null } : { outcome, reason };
  }
  if (isWithin(1) || (rule === "full" && errorG(belief) > 0)) return { outcome, reason: null };
  const side = errorG(belief) > 0 ? "over" : "short of";
  const miss = `it ended ${amountText(Math.abs(errorG(belief)), belief, context)} ${side} its target`;
  return { outcome: "missed", reason: reason ?? miss };
}

const pouring = setup({
  types: { context: {} as PouringContext, input: {} as Plan, events: {} as PouringEvent },
  guards: {
    isUnused: ({ context }) => context.outcome === null,
    isSourceEmpty: believes((belief) => belief.isSourceEmpty),
    readsTarget: believes((belief, { rule }) => (rule === "paper" || rule === "weigh") && belief.readG >= belief.aimG),
    isNearTarget: believes((belief, plan) =>
      (plan.rule === "predict" || plan.rule === "full") &&
      (belief.advice ? belief.advice.cue !== "pour" : isNear(belief, plan))
    ),
    willReachTarget: believes((belief, plan) =>
      belief.advice ? belief.advice.reason === "target" : plan.rule === "predict" && willReach(belief, plan)
    ),
    isToldToStopShort: believes(({ advice }) => advice?.cue === "stop"),
    isSettled: believes((belief) => belief.isSettled),
    isSettledShort: believes((belief, { topUps, mostTopUps }) =>
      belief.isSettled && topUps < mostTopUps &&
      -errorG(belief) > Math.max(belief.slackG, TOP_UP_SIGMAS * belief.pouredSigmaG)
    ),
    isFullAgain: ({ context, event }) =>
      event.type === "level" && event.isFull && context.fullWindows + 1 >= FULL_WINDOWS && context.rule !== "weigh",
    // Such a stop does not wait for the sensors to settle, so they may yet turn out to have been deceived.
    hasStoppedAtRim: ({ context }) => context.outcome === "overflow" || (context.rule === "full" && isJudged(context)),
    wantsFull: ({ context }) => context.rule === "full",
    isOver: ({ context, event }) =>
      event.type === "upright" && (!isJudged(context) || event.belief?.isSettled !== false),
  },
  actions: {
    steer: assign((_, mode: Mode) => ({ mode })),
    countFull: assign({
      fullWindows: ({ context, event }) => event.type === "level" && event.isFull ? context.fullWindows + 1 : 0,
    }),
    countTopUp: assign({ topUps: ({ context }) => context.topUps + 1 }),
    noteStoppedShort: assign({
      reason: ({ event }) => {
        if (event.type !== "estimate") return event.type === "level" && event.mayBeFull ? STOPPED_SHORT : null;
        return event.advice?.reason === "full" ? null : STOP_REASONS[event.advice!.reason!];
      },
    }),
    judge: assign(({ context, event }) =>
      event.type === "upright" && event.belief && isJudged(context) ? judged(context, event.belief) : {}
    ),
    conclude: assign(({ context, event }, { outcome, reason }: { outcome: Outcome; reason?: string }) => ({
      outcome,
      reason: context.reason ?? reason ?? ("reason" in event ? event.reason : null),
    })),
    overrule: assign(({ event }) => event.type === "fault" ? { outcome: "fault" as const, reason: event.reason } : {}),
    // Nothing measures whether a person's source is upright.
    giveUp: assign(({ context: { pourer, reason } }) => ({
      upright: pourer === "hand",
      outcome: "fault" as const,
      reason: [reason, pourer === "hand" ? "the pour was not seen to end" : "the source did not come back upright"]
        .filter(Boolean).join("; "),
    })),
  },
  delays: {
    longestPour: ({ context }) => 1000 * context.longestPourS,
    returnTimeout: 1000 * RETURN_TIMEOUT_S,
  },
});

const steer = (mode: Mode) => ({ type: "steer", params: mode }) as const;
const endAs = (outcome: Outcome, reason?: string) =>
  ({ target: "#returning", actions: { type: "conclude", params: { outcome, reason } } }) as const;

const interruptions = { stop: endAs("stopped"), fault: endAs("fault") } as const;
const fullWindows = [{ guard: "isFullAgain", target: "#overflow" }, { actions: "countFull" }] as const;
const sourceEmpty = {
  guard: "isSourceEmpty",
  ...endAs("source-empty", "nothing more arrives; refill the source, or check the container and the sensors"),
} as const;
const tooLong = { longestPour: endAs("fault", "the pour took too long") } as const;
const finishing = {
  entry: steer("finish"),
  on: {
    estimate: [
      { guard: "willReachTarget", target: "settling" },
      { guard: "isToldToStopShort", target: "#overflow" },
      sourceEmpty,
    ],
    level: fullWindows,
  },
} as const;

export const pouringMachine = pouring.createMachine({
  id: "pour",
  context: ({ input }) => ({
    ...input,
    mode: "rest",
    fullWindows: 0,
    topUps: 0,
    outcome: null,
    reason: null,
    upright: true,
  }),
  initial: "idle",
  states: {
    idle: {
      entry: steer("rest"),
      on: {
        start: { guard: "isUnused", target: "pouring" },
        stop: { guard: "isUnused", ...interruptions.stop },
        fault: { guard: "isUnused", ...interruptions.fault },
      },
    },
    pouring: {
      entry: steer("pour"),
      on: {
        ...interruptions,
        estimate: [
          { guard: "readsTarget", ...endAs("reached") },
          { guard: "isNearTarget", target: "near-target" },
          sourceEmpty,
        ],
        level: fullWindows,
      },
      after: tooLong,
    },
    "near-target": {
      initial: "slowing",
      on: interruptions,
      after: tooLong,
      states: {
        slowing: finishing,
        settling: {
          entry: steer("return"),
          on: {
            estimate: [
              { guard: "isSettledShort", target: "topping-up", actions: "countTopUp" },
              { guard: "isSettled", ...endAs("reached") },
            ],
          },
        },
        "topping-up": finishing,
      },
    },
    overflow: {
      id: "overflow",
      entry: [steer("return"), "noteStoppedShort"],
      always: [
        { guard: "wantsFull", ...endAs("reached") },
        endAs("overflow", FULL_FIRST),
      ],
    },
    returning: {
      id: "returning",
      entry: steer("return"),
      on: {
        upright: { guard: "isOver", target: "idle", actions: "judge" },
        fault: { guard: "hasStoppedAtRim", actions: "overrule" },
      },
      after: { returnTimeout: { target: "idle", actions: "giveUp" } },
    },
  },
});
