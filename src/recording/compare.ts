export interface Mismatch {
  /** Such as `estimate.pouredG`. */
  field: string;
  recorded: unknown;
  replayed: unknown;
}

type Fields = Record<string, unknown>;

/** The first place where two pieces of plain data differ, with numbers allowed `tolerance` of their size. */
export function firstMismatch(field: string, recorded: unknown, replayed: unknown, tolerance: number): Mismatch | null {
  if (recorded === replayed || Object.is(recorded, replayed)) return null;
  if (typeof recorded === "number" && typeof replayed === "number") {
    if (Math.abs(recorded - replayed) <= tolerance * Math.max(1, Math.abs(recorded))) return null;
  } else if (recorded && replayed && typeof recorded === "object" && typeof replayed === "object") {
    // A field that a later release added is no difference in the decisions.
    for (const key in recorded) {
      const mismatch = firstMismatch(key, (recorded as Fields)[key], (replayed as Fields)[key], tolerance);
      if (mismatch) return { ...mismatch, field: `${field}.${mismatch.field}` };
    }
    return null;
  }
  return { field, recorded, replayed };
}
