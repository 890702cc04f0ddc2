/** Band power of a stream of sound, a frame at a time as the samples arrive. Training and the live loop share it. */
import { lerp } from "../numbers.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { type PowerSpectrum, powerSpectrum } from "./fft.ts";

export interface SpectrogramSettings {
  frameSamples: number;
  hopSamples: number;
  bands: number;
  lowHz: number;
  highHz: number;
  /** `mel` is Slaney's scale. On the `log` scale a container of another size gives the same picture, shifted. */
  spacing: "mel" | "log";
}

interface Filter {
  firstBin: number;
  weights: Float32Array;
}

const MEL_STEP = Math.log(6.4) / 27;
const SCALES = {
  log: { from: Math.log, toHz: Math.exp },
  mel: {
    from: (hz: number): number => hz < 1000 ? hz * 0.015 : 15 + Math.log(hz / 1000) / MEL_STEP,
    toHz: (mel: number): number => mel < 15 ? mel / 0.015 : 1000 * Math.exp(MEL_STEP * (mel - 15)),
  },
};

/** The frequency at which a band peaks. Its neighbours' peaks are its edges. */
export function bandCentreHz({ bands, lowHz, highHz, spacing }: SpectrogramSettings, band: number): number {
  const { from, toHz } = SCALES[spacing];
  return toHz(lerp(from(lowHz), from(highHz), (band + 1) / (bands + 1)));
}

function triangle(settings: SpectrogramSettings, band: number): Filter {
  const binHz = SAMPLE_RATE_HZ / settings.frameSamples;
  const centreHz = bandCentreHz(settings, band);
  // A band narrower than a bin could fall between two and hear nothing.
  const belowHz = Math.max(binHz, centreHz - bandCentreHz(settings, band - 1));
  const aboveHz = Math.max(binHz, bandCentreHz(settings, band + 1) - centreHz);
  const firstBin = Math.ceil((centreHz - belowHz) / binHz);
  const lastBin = Math.min(settings.frameSamples / 2, Math.floor((centreHz + aboveHz) / binHz));
  const weights = Float32Array.from({ length: lastBin - firstBin + 1 }, (_, i) => {
    const offHz = (firstBin + i) * binHz - centreHz;
    return Math.max(0, 1 - (offHz < 0 ? -offHz / belowHz : offHz / aboveHz)) * 2 / (belowHz + aboveHz);
  });
  return { firstBin, weights };
}

export class Spectrogram {
  readonly #spectrum: PowerSpectrum;
  readonly #filters: Filter[];
  readonly #frame: Float32Array;
  readonly #binPower: Float32Array;
  readonly #bandPower: Float32Array;
  #filled: number;

  /** Each frame ends on a multiple of the hop, with silence before the start. `onFrame` must copy what it keeps. */
  constructor(
    private readonly settings: SpectrogramSettings,
    private readonly onFrame: (bandPower: Float32Array) => void,
  ) {
    this.#spectrum = powerSpectrum(settings.frameSamples);
    this.#filters = Array.from({ length: settings.bands }, (_, band) => triangle(settings, band));
    this.#frame = new Float32Array(settings.frameSamples);
    this.#binPower = new Float32Array(settings.frameSamples / 2 + 1);
    this.#bandPower = new Float32Array(settings.bands);
    this.#filled = settings.frameSamples - settings.hopSamples;
  }

  hear(samples: Float32Array): void {
    for (let at = 0; at < samples.length;) {
      const piece = samples.subarray(at, at + this.#frame.length - this.#filled);
      this.#frame.set(piece, this.#filled);
      this.#filled += piece.length;
      at += piece.length;
      if (this.#filled === this.#frame.length) this.#finishFrame();
    }
  }

  #finishFrame(): void {
    const binPower = this.#binPower;
    this.#spectrum(this.#frame, binPower);
    for (let band = 0; band < this.#filters.length; band++) {
      const { firstBin, weights } = this.#filters[band];
      let sum = 0;
      for (let i = 0; i < weights.length; i++) sum += weights[i] * binPower[firstBin + i];
      this.#bandPower[band] = sum;
    }
    this.#frame.copyWithin(0, this.settings.hopSamples);
    this.#filled -= this.settings.hopSamples;
    this.onFrame(this.#bandPower);
  }
}

/** Every frame of a whole recording, one after another. */
export function bandPowerOf(samples: Float32Array, settings: SpectrogramSettings): Float32Array {
  const power = new Float32Array(Math.floor(samples.length / settings.hopSamples) * settings.bands);
  let frame = 0;
  new Spectrogram(settings, (bandPower) => power.set(bandPower, settings.bands * frame++)).hear(samples);
  return power;
}

/** Gathers a window's frames as they are computed, so that little is left to do when the window closes. */
export class WindowSpectrogram {
  readonly #spectrogram: Spectrogram;
  readonly #power: Float32Array;
  #filled = 0;

  constructor(settings: SpectrogramSettings, framesPerWindow: number) {
    this.#power = new Float32Array(framesPerWindow * settings.bands);
    this.#spectrogram = new Spectrogram(settings, (bandPower) => {
      if (this.#filled === this.#power.length) throw new Error("heard past the end of a window without a step");
      this.#power.set(bandPower, this.#filled);
      this.#filled += bandPower.length;
    });
  }

  hear(samples: Float32Array): void {
    this.#spectrogram.hear(samples);
  }

  /** The window's band power, frame by frame. It is valid until the next sound is heard. */
  take(): Float32Array {
    if (this.#filled !== this.#power.length) throw new Error("stepped before the whole window was heard");
    this.#filled = 0;
    return this.#power;
  }
}
