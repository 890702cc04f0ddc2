/** Cuts the container out of a frame. */
import { InputError } from "../errors.ts";
import type { Frame, Scene } from "../messages.ts";

export type Crop = NonNullable<Scene["crop"]>;

export const cropText = ({ x, y, width, height }: Crop): string => `${width}x${height}+${x}+${y}`;

/** `where` says what gave the text, for the message. */
export function parseCrop(text: string, where: string): Crop {
  const [width, height, x, y] = /^(\d{1,5})x(\d{1,5})\+(\d{1,5})\+(\d{1,5})$/i.exec(text)?.slice(1).map(Number) ?? [];
  if (width && height) return { x, y, width, height };
  throw new InputError(`${where} is "${text}". Write WIDTHxHEIGHT+X+Y in pixels, such as 120x300+200+80.`);
}

export const fitsIn = (frame: Frame, { x, y, width, height }: Crop): boolean =>
  x >= 0 && y >= 0 && x + width <= frame.width && y + height <= frame.height;

/** The crop, or the whole frame, averaged down or repeated up to `width` by `height`, row by row from the top. */
export function cropped(frame: Frame, crop: Scene["crop"], width: number, height: number): Float32Array {
  const box = crop ?? { x: 0, y: 0, width: frame.width, height: frame.height };
  if (!fitsIn(frame, box)) {
    throw new InputError(`The crop does not fit in the camera's ${frame.width} x ${frame.height} picture. Correct it.`);
  }
  const greys = new Float32Array(width * height);
  const [across, down] = [box.width / width, box.height / height];
  for (let row = 0; row < height; row++) {
    const top = box.y + row * down, bottom = Math.min(frame.height, top + down);
    for (let column = 0; column < width; column++) {
      const left = box.x + column * across, right = Math.min(frame.width, left + across);
      let sum = 0;
      for (let y = Math.floor(top); y < bottom; y++) {
        const tall = Math.min(y + 1, bottom) - Math.max(y, top);
        for (let x = Math.floor(left); x < right; x++) {
          sum += tall * (Math.min(x + 1, right) - Math.max(x, left)) * frame.pixels[y * frame.width + x];
        }
      }
      greys[row * width + column] = sum / (across * down);
    }
  }
  return greys;
}
