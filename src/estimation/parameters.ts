/**
 * Every parameter of the estimator. A `sigma` is a standard deviation, and one with no unit is of a logarithm.
 * "Tuned" means chosen on simulated seeds below 100,000, on which no figure is reported.
 */

/** What a source that nothing is known of may be like. From the geometry of household ones, for water. */
export const USUAL_LAWS: Record<string, { mlPerDeg: number; referenceMlPerS: number; floodedMlPerS?: number }> = {
  spout: { mlPerDeg: 18, referenceMlPerS: 22, floodedMlPerS: 30 },
  cup: { mlPerDeg: 10, referenceMlPerS: 22 },
  bottle: { mlPerDeg: 40, referenceMlPerS: 60, floodedMlPerS: 80 },
  pan: { mlPerDeg: 35, referenceMlPerS: 200 },
};

export const SOURCE = {
  /** The usual laws are of sources for this much. A source for more is that many times as large. Tuned. */
  usualPourMl: 150,
  /** Between a straight lip's and a round rim's. */
  exponent: 1.8,
  /** About the step between the usual laws, and the error of a law from sizes or earlier pours. */
  usualSigma: 0.75,
  knownSigma: 0.12,
  /** That it pours as described, or as before. Kettles and bottles are described as cylinders too. Tuned. */
  knownChance: 0.55,
  /** How far a law strays while the onset advances by one degree: a usual one as a cylinder's does near 70°. */
  sigmaPerRootDeg: 0.1,
  knownSigmaPerRootDeg: 0.03,
  /** Surface tension holds back 2 to 4 mm, and parts a stream at about 1 mm. */
  breakingHeadMm: 3,
  partingHeadMm: 1.1,
  /** Well past either head, a stream starts or parts at this rate. Tuned. */
  switchingPerS: 12,
  /** Of either head, as a share of it. */
  thresholdSigma: 0.2,
  /** The share by which a stream wavers over a second, or departs from any law. Tuned. */
  waverShare: 0.08,
  /** A grain slides in bursts, so it wavers this many times as much, and needs the root of that more head. Tuned. */
  grainRoughness: 5,
  /** The play in a geared wrist, from data sheets. */
  backlashDeg: 1.5,
};

export const CONTENT = {
  /** The viscosity that halves the flow: where a sheet of 5 mm over a lip stops being inertial. */
  halvingViscosityMm2PerS: 400,
  /** What drips after the flow, and how fast. Real pours of oil leave 3 to 5 g over 3 s. */
  oilTailMl: 4,
  oilTailS: 1,
};

export const PERSON = {
  /** People take about this long over a container, whatever its size: the mean of 400 real pours. */
  usualPourS: 9,
  /** The share by which their flow changes in a second. Tuned. */
  waverShare: 0.35,
  /** What is left of their flow once they have slowed down. */
  slowedShare: 0.5,
};

export const SCALE = {
  /** A lag may be told wrongly by a factor of two. */
  lagSigma: 0.4,
  /** From logs of a load cell, at rest and as a share of a second's flow. */
  noiseG: 0.25,
  noiseShare: 0.03,
  /** A display that repeats itself may be holding back a change of about this much. */
  holdG: 1,
  /** That a reading begins a knock, and a knock's usual size. One that lasts longer than this is no knock. */
  knockChance: 0.001,
  knockG: 50,
  longestKnockS: 1.6,
};

/** How often each of these begins, in a second of pouring. Far above life, as a late alarm costs more than a check. */
export const HAZARDS_PER_S = { onset: 0.2, ended: 0.02, stuck: 0.005 };

export const MODEL = {
  /** No model is surer than this. On real pours it errs by more when the flow is unusually slow or fast. Tuned. */
  leastSigmaFill: 0.078,
  /** A model that misjudges one window misjudges the next ones alike, for about this long. From real pours. */
  biasTimeS: 6,
  /** Of the Student's t that stands for every error. */
  degreesOfFreedom: 5,
  /** The chance of pouring from which a window counts as heard. Low, as the first flow is faint. Tuned. */
  heardChance: 0.2,
  /** That a window sounds like a pour: one with no flow after a quiet one, and one with a flow after each kind. */
  falseAlarmChance: 0.02,
  firstHeardChance: 0.65,
  stillHeardChance: 0.95,
  /** How many times likelier a flow is than any other sound to make the model all but sure. */
  sureRatio: 3,
  /** The flow of water that is heard half the time. Tuned. */
  audibleMlPerS: 3,
};

export const CONTAINER = {
  /** Of sizes from a ruler. */
  describedSigma: 0.01,
  /** That its sizes, or its empty weight, are a slip. */
  slipChance: 0.003,
  /** An unknown capacity is near one of four, from an espresso cup's to a jug's. */
  smallestMl: 60,
  largestMl: 1500,
  /** How far the belief in it may stray while the amount grows by a factor of e. Tuned. */
  forgettingSigma: 0.35,
  /** That it is not empty, if no scale can tell. */
  notEmptyChance: 0.2,
};

export const DECISIONS = {
  /** The pour stops when a spill is this likely, and a condition is raised when it is this sure. */
  spillChance: 0.04,
  conditionChance: 0.9,
  /** That the source pours more freely than the law which is steered by. A scale soon tests a cautious one. Tuned. */
  surgeChance: { weighed: 0.1, heard: 0.3 },
  /** What may go unweighed because the stream has stalled. */
  unweighedG: 30,
};
