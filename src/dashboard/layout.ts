/** Places a statechart's boxes and arrows, in pixels. Each state that holds others is laid out first, on its own. */
import { Graph, layout } from "@dagrejs/dagre";
import type { Arrow, ChartState, Statechart } from "./statechart.ts";

export interface Point {
  x: number;
  y: number;
}

/** A position is a centre. */
export interface Box extends Point {
  name: string;
  width: number;
  height: number;
  isInitial: boolean;
  /** From the box's top left corner. */
  inside: ChartLayout | null;
}

/** All the arrows from one box to another, those of the states inside them included. Its position is its label's. */
export interface Link extends Point {
  points: Point[];
  arrows: Arrow[];
  labels: string[];
}

export interface ChartLayout {
  width: number;
  height: number;
  boxes: Box[];
  links: Link[];
}

const BOX = { width: 100, height: 26 };
const LABEL_LETTER = { width: 6, height: 13 };
/** Room for the name of a state that holds others. */
const TITLE_HEIGHT = 28;

export function layOut({ states, arrows }: Statechart, depth = 0): ChartLayout {
  const graph = new Graph();
  graph.setGraph({ nodesep: 12, edgesep: 16, ranksep: 22, marginx: 6, marginy: 8 });
  const insideOf = ({ name, children }: ChartState): ChartLayout => {
    const within = arrows.filter(({ from, to }) => [from, to].every((path) => path[depth] === name && path[depth + 1]));
    return layOut({ states: children, arrows: within }, depth + 1);
  };
  for (const state of states) {
    const inside = state.children.length ? insideOf(state) : null;
    const size = inside ? { width: inside.width, height: inside.height + TITLE_HEIGHT - 8 } : BOX;
    graph.setNode(state.name, { name: state.name, isInitial: state.isInitial, inside, ...size });
  }
  const across = arrows.filter(({ from, to }) => from[depth] !== to[depth]);
  for (const group of Map.groupBy(across, ({ from, to }) => `${from[depth]} ${to[depth]}`).values()) {
    const labels = [...new Set(group.map(({ label }) => label))];
    graph.setEdge(group[0].from[depth], group[0].to[depth], {
      arrows: group,
      labels,
      labelpos: "c",
      width: LABEL_LETTER.width * Math.max(...labels.map(({ length }) => length)),
      height: LABEL_LETTER.height * labels.length,
    });
  }
  layout(graph);
  const { width, height } = graph.graph();
  return {
    width,
    height,
    boxes: graph.nodes().map((name) => graph.node(name)),
    links: graph.edges().map((edge) => graph.edge(edge)),
  };
}
