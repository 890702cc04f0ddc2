/** Cuts the container out of a frame. */
import { InputError } from "../errors.ts";
import type { Frame, Scene } from "../messages.ts";

/** The crop, or the whole frame, averaged down or repeated up to `width` by `height`, row by row from the top. */
export function cropped(frame: Frame, crop: Scene["crop"], width: number, height: number): Float32Array {
  const box = crop ?? { x: 0, y: 0, width: frame.width, height: frame.height };
  if (box.x < 0 || box.y < 0 || box.x + box.width > frame.width || box.y + box.height > frame.height) {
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
