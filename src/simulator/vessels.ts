/** The paper's six containers. The paper gives no sizes, so these are typical ones. */
import { bottle, type Container, cup } from "../physics/container.ts";

type Range = readonly [low: number, high: number];

export interface Material {
  /** The lowest mode of the empty wall, and how sharply it rings. */
  wallHz: Range;
  wallQuality: Range;
  transparent: boolean;
}

/** A container as the simulator knows it: a shape, and what it is made of. */
export interface Vessel {
  container: Container;
  material: Material;
}

export const MATERIALS = {
  plastic: { wallHz: [150, 600], wallQuality: [5, 20], transparent: true },
  metal: { wallHz: [300, 1200], wallQuality: [100, 500], transparent: false },
  thinGlass: { wallHz: [2000, 4000], wallQuality: [100, 400], transparent: true },
  thickGlass: { wallHz: [1000, 2000], wallQuality: [100, 400], transparent: true },
  porcelain: { wallHz: [1000, 2500], wallQuality: [100, 300], transparent: false },
} as const satisfies Record<string, Material>;

export const VESSELS: readonly Vessel[] = [
  {
    container: bottle("plastic-bottle", { body: 64, bodyHeight: 140, shoulderHeight: 30, neck: 36, neckHeight: 20 }),
    material: MATERIALS.plastic,
  },
  { container: cup("metal-cup", 80, 60, 110), material: MATERIALS.metal },
  {
    container: bottle("glass-bottle", { body: 60, bodyHeight: 110, shoulderHeight: 25, neck: 44, neckHeight: 20 }),
    material: MATERIALS.thinGlass,
  },
  { container: cup("measuring-cup", 110, 80, 85), material: MATERIALS.thickGlass },
  // Round, with the square's area.
  { container: cup("square-bowl", 140, 90, 55), material: MATERIALS.porcelain },
  { container: cup("plastic-cup", 88, 80, 85), material: MATERIALS.plastic },
];
