/** Vectors and rotations in three dimensions. */
export type Vector = readonly number[];

/** A rotation, as where it takes x, y and z. */
export type Axes = readonly Vector[];

export const UNTURNED: Axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
export const UP: Vector = UNTURNED[2];

export const dot = (a: Vector, b: Vector): number => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const times = (a: Vector, factor: number): Vector => a.map((value) => value * factor);
export const sum = (...all: Vector[]): Vector => all.reduce((a, b) => a.map((value, i) => value + b[i]));
export const minus = (a: Vector, b: Vector): Vector => sum(a, times(b, -1));
export const cross = (a: Vector, b: Vector): Vector => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** By the right-hand rule, about an axis of length 1. */
export function turned(vector: Vector, axis: Vector, angleRad: number): Vector {
  const [cosine, sine] = [Math.cos(angleRad), Math.sin(angleRad)];
  return sum(times(vector, cosine), times(cross(axis, vector), sine), times(axis, dot(axis, vector) * (1 - cosine)));
}

export const toWorld = (axes: Axes, local: Vector): Vector => sum(...axes.map((axis, i) => times(axis, local[i])));
export const toLocal = (axes: Axes, world: Vector): Vector => axes.map((axis) => dot(axis, world));

/** Solves a symmetric, positive definite system, which needs no pivoting. */
export function solve(matrix: Vector[], right: Vector): Vector {
  let rows: Vector[] = matrix.map((row, i) => [...row, right[i]]);
  for (let i = 0; i < rows.length; i++) {
    const pivot = times(rows[i], 1 / rows[i][i]);
    rows = rows.map((row, j) => j === i ? pivot : minus(row, times(pivot, row[i])));
  }
  return rows.map((row) => row.at(-1)!);
}
