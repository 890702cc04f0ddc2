import createPffft from "@echogarden/pffft-wasm/simd";

interface Pffft {
  HEAPF32: Float32Array;
  _pffft_new_setup(size: number, kind: number): number;
  _pffft_aligned_malloc(bytes: number): number;
  _pffft_transform_ordered(setup: number, input: number, output: number, work: number, direction: number): void;
}

const REAL = 0;
const FORWARD = 0;
const pffft: Pffft = await createPffft();

/** Writes the power in each of the `size / 2 + 1` bins of a Hann-windowed frame. */
export type PowerSpectrum = (frame: Float32Array, power: Float32Array) => void;

const bySize = new Map<number, PowerSpectrum>();

function plan(size: number): PowerSpectrum {
  const setup = pffft._pffft_new_setup(size, REAL);
  const [input, output, work] = [0, 1, 2].map(() => pffft._pffft_aligned_malloc(4 * size));
  const hann = Float32Array.from({ length: size }, (_, i) => 0.5 - 0.5 * Math.cos(2 * Math.PI * i / size));
  return (frame, power) => {
    const heap = pffft.HEAPF32;
    for (let i = 0, at = input / 4; i < size; i++) heap[at + i] = frame[i] * hann[i];
    pffft._pffft_transform_ordered(setup, input, output, work, FORWARD);
    // The first pair holds the two bins that are real: the lowest and the highest.
    power[0] = heap[output / 4] ** 2;
    power[size / 2] = heap[output / 4 + 1] ** 2;
    for (let bin = 1, at = output / 4 + 2; bin < size / 2; bin++, at += 2) {
      power[bin] = heap[at] * heap[at] + heap[at + 1] * heap[at + 1];
    }
  };
}

/** One plan serves every caller of a size, so that trials leave nothing behind in WebAssembly's memory. */
export function powerSpectrum(size: number): PowerSpectrum {
  if (!bySize.has(size)) bySize.set(size, plan(size));
  return bySize.get(size)!;
}
