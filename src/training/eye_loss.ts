/** One batch of examples for the eye, and how wrong it is on it. */
import * as tf from "@tensorflow/tfjs-core";
import { blankEyeMemory, eye, EYE_FEATURES, SHAPE_INPUTS, shapeInputs } from "../../models/eye.ts";
import type { Tensors } from "../../models/weights.ts";
import type { Random } from "../random.ts";
import { Changes } from "../signal/changes.ts";
import { type FilmStock, makeEyeExample } from "./eye_examples.ts";
import { FILM_WINDOWS } from "./films.ts";

const SEQUENCES = 12;
/** The interval is taught wider than nine in ten, as a container that was never seen is missed more often. */
const QUANTILES = [0.5, 0.03, 0.97];
const SHOWING_IMPORTANCE = 0.04;

export function eyeLoss(random: Random, stock: FilmStock, weights: Tensors): tf.Scalar {
  const rows = SEQUENCES * FILM_WINDOWS;
  const features = new Float32Array(rows * EYE_FEATURES);
  const shapes = new Float32Array(rows * SHAPE_INPUTS);
  const targets = new Float32Array(rows);
  const showing = new Float32Array(rows);
  for (let sequence = 0; sequence < SEQUENCES; sequence++) {
    const { container, glimpse } = makeEyeExample(random, stock);
    const told = shapeInputs(random.chance(0.6) ? container : null);
    const changes = new Changes();
    for (let window = 0; window < FILM_WINDOWS; window++) {
      const row = window * SEQUENCES + sequence;
      const { greys, fill } = glimpse(window);
      changes.next(greys, features, row * EYE_FEATURES);
      shapes.set(told, row * SHAPE_INPUTS);
      targets[row] = fill ?? 0;
      showing[row] = fill === null ? 0 : 1;
    }
  }
  const { outputs } = eye(weights, { features, shapes, memory: blankEyeMemory(SEQUENCES) });
  const [levels, showsLogit] = tf.split(outputs, [QUANTILES.length, 1], 1);
  const shows = tf.tensor(showing, [rows, 1]);
  const short = tf.sub(tf.tensor(targets, [rows, 1]), levels);
  // A hidden level is not taught, or the eye would learn to time the stream.
  const pinball = tf.mul(tf.add(tf.mul(short, QUANTILES), tf.relu(tf.neg(short))), shows);
  const crossEntropy = tf.sub(tf.softplus(showsLogit), tf.mul(showsLogit, shows));
  return tf.div(tf.add(tf.sum(pinball), tf.mul(tf.sum(crossEntropy), SHOWING_IMPORTANCE)), rows);
}
