/** The states and arrows of a machine, read from its definition. */
import type { AnyStateNode, AnyTransitionDefinition } from "xstate";

export interface Arrow {
  /** The names of the states, from the outermost in. */
  from: string[];
  to: string[];
  /** As a transition reports it. An arrow that needs no event has none. */
  event: string;
  label: string;
}

export interface ChartState {
  name: string;
  isInitial: boolean;
  children: ChartState[];
}

export interface Statechart {
  states: ChartState[];
  arrows: Arrow[];
}

/** `isNearTarget` reads "near target". */
const words = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^is /, "");

/** These come many times a second, so it is the guard that says why an arrow is taken. */
const STREAMED_EVENTS = ["estimate", "level"];

function labelOf(transition: AnyTransitionDefinition): string {
  const { eventType, guard } = transition;
  if ("delay" in transition) return "timeout";
  if (eventType && !STREAMED_EVENTS.includes(eventType)) return eventType;
  return typeof guard === "string" ? words(guard) : "otherwise";
}

function arrowsOf(node: AnyStateNode): Arrow[] {
  const own = [...node.transitions.values(), node.always ?? []].flat().flatMap((transition) =>
    (transition.target ?? []).map((target) => ({
      from: node.path,
      to: target.path,
      event: transition.eventType,
      label: labelOf(transition),
    }))
  );
  return [...own, ...Object.values(node.states).flatMap(arrowsOf)];
}

function statesOf(node: AnyStateNode): ChartState[] {
  return Object.values(node.states).map((child) => ({
    name: child.key,
    isInitial: child.key === node.config.initial,
    children: statesOf(child),
  }));
}

export function statechartOf(root: AnyStateNode): Statechart {
  return { states: statesOf(root), arrows: arrowsOf(root) };
}

export function mermaidOf({ states, arrows }: Statechart): string {
  // Mermaid takes a hyphen for the start of an arrow.
  const id = (name: string): string => name.replaceAll("-", "_");
  const declare = ({ name, isInitial, children }: ChartState): string[] => [
    ...id(name) === name ? [] : [`state "${name}" as ${id(name)}`],
    ...isInitial ? [`[*] --> ${id(name)}`] : [],
    ...children.length ? [`state ${id(name)} {`, ...indent(children), "}"] : id(name) === name ? [name] : [],
  ];
  const indent = (level: ChartState[]): string[] => level.flatMap(declare).map((line) => `  ${line}`);
  const links = Map.groupBy(arrows, ({ from, to }) => `${id(from.at(-1)!)} --> ${id(to.at(-1)!)}`);
  const lines = [...links].map(([link, group]) => `  ${link}: ${group.map(({ label }) => label).join(", ")}`);
  return ["stateDiagram-v2", ...indent(states), ...lines].join("\n");
}
