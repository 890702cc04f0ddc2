/** The networks that the paper compares with. Each keeps its depth, and is narrowed to suit a few thousand windows. */
import * as tf from "@tensorflow/tfjs-core";
import { type FeatureName, FEATURES, MEL_BANDS, MEL_FRAMES } from "../../../src/signal/features.ts";
import { convolveAndPool, dense, layer, type Pair, type Shapes } from "../weights.ts";
import { flat, type Method, outputCount } from "./method.ts";

interface Stage {
  kernel: Pair;
  filters: number;
  strides: Pair;
  pool: Pair;
}

/** Convolutions, then dense layers of `hiddenUnits` each, then the output. */
function stack(title: string, input: FeatureName, stages: Stage[], hiddenUnits: number[]): Method {
  return {
    title,
    inputs: [input],
    shapes: (network) => {
      const shapes: Shapes = {};
      let [size, units]: [number[], number] = [FEATURES[input].shape(network.windowS), 1];
      stages.forEach(({ kernel, filters, strides, pool }, i) => {
        Object.assign(shapes, layer(`conv${i}`, [...kernel, units, units = filters]));
        size = size.map((length, axis) => Math.floor(Math.ceil(length / strides[axis]) / pool[axis]));
      });
      units *= size[0] * size[1];
      hiddenUnits.forEach((next, i) => Object.assign(shapes, layer(`hidden${i}`, [units, units = next])));
      return { ...shapes, ...layer("output", [units, outputCount(network)]) };
    },
    logits: ({ weights, inputs, dropout }) => {
      const maps = stages.reduce(
        (x, { strides, pool }, i) => convolveAndPool(weights, `conv${i}`, x, strides, pool),
        inputs[0],
      );
      const hidden = hiddenUnits.reduce((x, _, i) => dense(weights, `hidden${i}`, x, "relu"), dropout(flat(maps)));
      return dense(weights, "output", hidden, "linear");
    },
  };
}

const alongTime = (kernel: number, filters: number, stride: number, pool = 1): Stage => ({
  kernel: [1, kernel],
  filters,
  strides: [1, stride],
  pool: [1, pool],
});
const square = (kernel: number, filters: number, strides: Pair, pool: Pair): Stage => ({
  kernel: [kernel, kernel],
  filters,
  strides,
  pool,
});

/** SoundNet (Aytar and others, 2016) hears raw sound. Its last convolution covers all that is left, so it is dense. */
export const soundNet5: Method = stack(
  "SoundNet5",
  "wave",
  [alongTime(128, 32, 16, 4), alongTime(8, 32, 2, 2), alongTime(4, 64, 2), alongTime(4, 64, 1, 6)],
  [],
);

export const soundNet8: Method = stack(
  "SoundNet8",
  "wave",
  [
    alongTime(128, 32, 16, 4),
    alongTime(8, 32, 2, 2),
    alongTime(4, 32, 2),
    alongTime(4, 48, 1),
    alongTime(2, 64, 1, 3),
    alongTime(2, 64, 1),
    alongTime(2, 96, 1, 2),
  ],
  [],
);

/** AlexNet's five convolutions and three dense layers (Krizhevsky and others, 2012): the paper's "ImageNet". */
export const alexNet: Method = stack(
  "AlexNet-style",
  "picture",
  [
    square(5, 12, [3, 2], [3, 1]),
    square(3, 16, [1, 1], [3, 2]),
    square(3, 24, [1, 1], [1, 1]),
    square(3, 24, [1, 1], [1, 1]),
    square(3, 16, [1, 1], [1, 1]),
  ],
  [128, 128],
);

const TCN = { kernel: 3, levels: 3, units: 64 };

/**
 * A temporal convolutional network (Lea and others, 2017): residual causal convolutions, dilated by 1, 3 and 9. Only
 * its last step is read, so each level computes only the steps that the next one uses.
 */
export const tcn: Method = {
  title: "TCN",
  inputs: ["mel"],
  shapes: (network) => {
    const shapes = layer("output", [TCN.units, outputCount(network)]);
    for (let level = 0; level < TCN.levels; level++) {
      Object.assign(shapes, layer(`dilated${level}`, [TCN.kernel * TCN.units, TCN.units]));
      Object.assign(shapes, layer(`mixing${level}`, [TCN.units, TCN.units]));
    }
    return shapes;
  },
  logits: ({ weights, inputs, dropout }) => {
    const before = TCN.kernel ** TCN.levels - MEL_FRAMES;
    let x: tf.Tensor = tf.pad(tf.reshape(inputs[0], [-1, MEL_FRAMES, MEL_BANDS]), [[0, 0], [before, 0], [0, 0]]);
    for (let level = 0; level < TCN.levels; level++) {
      const taps = tf.reshape(x, [-1, TCN.kernel * TCN.units]);
      const change = dense(
        weights,
        `mixing${level}`,
        dropout(dense(weights, `dilated${level}`, taps, "relu")),
        "linear",
      );
      x = tf.add(tf.slice(taps, [0, (TCN.kernel - 1) * TCN.units]), change);
    }
    return dense(weights, "output", tf.relu(x), "linear");
  },
};
