/** The few numbers that the paper proposes in place of a spectrogram. */
import { powerOfDb } from "../numbers.ts";
import { bandCentreHz, type SpectrogramSettings } from "./spectrogram.ts";

export const SPECTRAL_MOMENTS = 6;
const ROLL_OFF_SHARE = 0.85;

/** Of frames of decibels: centroid and spread in kHz, skew, kurtosis, roll-off in kHz, and level in decibels. */
export function spectralMoments(db: ArrayLike<number>, settings: SpectrogramSettings): number[] {
  const { bands } = settings;
  const power = new Array<number>(bands).fill(0);
  for (let i = 0; i < db.length; i++) power[i % bands] += powerOfDb(db[i]) * bands / db.length;
  const kHz = (band: number): number => bandCentreHz(settings, band) / 1000;
  // Bands are densities, and the high ones are wider.
  const magnitudes = power.map((each, band) => Math.sqrt(each) * (kHz(band + 1) - kHz(band - 1)) / 2);
  const total = magnitudes.reduce((a, b) => a + b);
  const meanOf = (of: (kHz: number) => number): number =>
    magnitudes.reduce((sum, magnitude, band) => sum + magnitude * of(kHz(band)), 0) / total;
  const centroid = meanOf((at) => at);
  const spread = Math.sqrt(meanOf((at) => (at - centroid) ** 2));
  const [skew, kurtosis] = [3, 4].map((order) => meanOf((at) => ((at - centroid) / spread) ** order));
  let below = 0;
  const rollOff = kHz(magnitudes.findIndex((magnitude) => (below += magnitude) >= ROLL_OFF_SHARE * total));
  return [centroid, spread, skew, Math.min(kurtosis, 1000), rollOff, 20 * Math.log10(total)];
}
