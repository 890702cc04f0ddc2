/** The geometry of the container being filled. */
import { lerp } from "../numbers.ts";

/** A slice of a round container, shaped as a cone's frustum. Sizes are inner diameters and depth. */
export interface Section {
  bottomMm: number;
  topMm: number;
  heightMm: number;
}

export interface Container {
  name: string;
  /** From the base up. A cup has one; a bottle has a body, a shoulder and a neck. */
  sections: Section[];
}

export function cup(name: string, topMm: number, bottomMm: number, heightMm: number): Container {
  return { name, sections: [{ bottomMm, topMm, heightMm }] };
}

export function bottle(
  name: string,
  sizesMm: { body: number; bodyHeight: number; shoulderHeight: number; neck: number; neckHeight: number },
): Container {
  const { body, bodyHeight, shoulderHeight, neck, neckHeight } = sizesMm;
  return {
    name,
    sections: [
      { bottomMm: body, topMm: body, heightMm: bodyHeight },
      { bottomMm: body, topMm: neck, heightMm: shoulderHeight },
      { bottomMm: neck, topMm: neck, heightMm: neckHeight },
    ],
  };
}

export function resized({ name, sections }: Container, widthRatio: number, heightRatio: number): Container {
  return {
    name,
    sections: sections.map(({ bottomMm, topMm, heightMm }) => ({
      bottomMm: bottomMm * widthRatio,
      topMm: topMm * widthRatio,
      heightMm: heightMm * heightRatio,
    })),
  };
}

function sectionMl({ bottomMm, topMm, heightMm }: Section): number {
  return Math.PI * heightMm * (bottomMm ** 2 + bottomMm * topMm + topMm ** 2) / 12_000;
}

export function capacityMl({ sections }: Container): number {
  return sections.reduce((sum, section) => sum + sectionMl(section), 0);
}

export function depthMm({ sections }: Container): number {
  return sections.reduce((sum, section) => sum + section.heightMm, 0);
}

export function mouthMm({ sections }: Container): number {
  return sections[sections.length - 1].topMm;
}

export const SHAPES = ["cylinder", "cone", "bottle"] as const;
export type Shape = typeof SHAPES[number];

/** A cone widens towards its mouth by more than a quarter, and a bottle narrows by as much. */
export function shapeOf(container: Container): Shape {
  const taper = container.sections[0].bottomMm / mouthMm(container);
  return taper < 0.8 ? "cone" : taper > 1.25 ? "bottle" : "cylinder";
}

export function diameterAtMm(container: Container, levelMm: number): number {
  for (const { bottomMm, topMm, heightMm } of container.sections) {
    if (levelMm <= heightMm) return lerp(bottomMm, topMm, levelMm / heightMm);
    levelMm -= heightMm;
  }
  return mouthMm(container);
}

/** Distance from the surface up to the rim when `fill` of the volume is taken. */
export function headspaceMm(container: Container, fill: number): number {
  let leftMl = Math.max(0, fill) * capacityMl(container);
  let aboveMm = depthMm(container);
  for (const section of container.sections) {
    const { bottomMm, topMm, heightMm } = section;
    const share = leftMl / sectionMl(section);
    if (share < 1) {
      if (Math.abs(topMm - bottomMm) < 1e-6) return aboveMm - heightMm * share;
      const surfaceMm = Math.cbrt(lerp(bottomMm ** 3, topMm ** 3, share));
      return aboveMm - heightMm * (surfaceMm - bottomMm) / (topMm - bottomMm);
    }
    leftMl -= sectionMl(section);
    aboveMm -= heightMm;
  }
  return 0;
}
