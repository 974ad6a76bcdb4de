// Fits the cascades to the receivers in view. scene/cascades.py explains it, and a test compares them.

import { constants } from "player/bundle.js";
import { snapped } from "player/light.js";

/** @import {Plan, Vector} from "player/bundle.js" */
/** @import {MapWindow, Projection} from "player/light.js" */

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);
/** As Python rounds: a half goes to the even side. @param {number} x */
const rounded = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

/** The windows, widest first, from the texels of receiver_samples.glsl, which may be `late`.
 * @type {(projection: Projection, texels: Float32Array, plan: Plan, late: boolean) => MapWindow[]} */
export function fitCascades(projection, texels, { mapSize: size, cascades: count, widestTexels }, late) {
  const all = Array.from({ length: texels.length / 4 }, (_, i) => [...texels.subarray(4 * i, 4 * i + 4)]);
  const boxes = all.splice(all.length / 2);
  const samples = all.filter((sample) => sample[2] > 0).sort((a, b) => a[2] - b[2]);
  const { bounds, origin, widestPenumbra: margin } = projection;
  const extra = projection.extraMargin(sum(samples.map((sample) => sample[3])) / samples.length || Infinity);
  const ends = [0, 1, 2, 3].map((side) => Math.min(...boxes.map((box) => box[side])));
  const room = late ? constants.LATE_MARGIN * Math.max(-ends[0] - ends[2], -ends[1] - ends[3], 0) : 0;
  const [left, bottom, right, top] = [1, 1, -1, -1].map((sign, side) => {
    const seen = sign * origin[side % 2] + Math.min(0, ends[side] - room);
    return sign * (Math.max(seen - margin, sign * bounds[side]) - extra);
  });
  const cell = 2 * Math.ceil(size / constants.COARSE_CELLS / 2);
  const least = constants.FLOAT_STEP * Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1], 1e-6);
  const width = Math.max(right - left, top - bottom, margin / constants.MAX_RADIUS_FRACTION);
  const followed = Math.min(margin / widestTexels, projection.sceneWindow.texel);
  const widest = Math.ceil(Math.log2(Math.max(width / (size - 2 * constants.BORDER_TEXELS - cell), least, followed)));
  const windows = [snapped((left + right) / 2, (bottom + top) / 2, 2 ** widest, cell)];

  const finest = rounded(Math.log2(Math.max(nearerWidth(samples) / size, least)) - 0.5);
  const finer = samples.length ? Math.min(count - 1, widest - finest) : 0;
  const move = Math.min(constants.MOVE_TEXELS, cell / 2);
  for (let n = finer - 1; n >= 0; n--) {
    const texel = 2 ** (finest + Math.max(rounded((widest - finest) * (n / finer) ** constants.SPACING), n));
    const usable = texel * (size * (1 - 2 * constants.BLEND_FRACTION) - move - 2);
    const [x, y] = middleOf(samples, Math.max(usable / (1 + 2 * constants.MARGIN_FRACTION), usable - 2 * margin));
    windows.push(snapped(origin[0] + x, origin[1] + y, texel, move));
  }
  return windows.map((window) => ({ ...window, fade: projection.fade }));
}

/** The width of the half of the picture whose pixels are the smaller. @param {Vector[]} samples */
function nearerWidth(samples) {
  const octaves = samples.map((sample) => Math.log2(sample[2]));
  const middle = sum(octaves) / octaves.length;
  const weights = octaves.map((octave) => 1 - Math.tanh(4 * (octave - middle) - 1));
  /** @param {(sample: Vector) => number} of */
  const mean = (of) => sum(samples.map((sample, i) => weights[i] * of(sample))) / sum(weights);
  const variances = [0, 1].map((axis) => {
    const centre = mean((sample) => sample[axis]);
    return mean((sample) => (sample[axis] - centre) ** 2);
  });
  return Math.sqrt(12 * Math.max(...variances));
}

/** Of the box round the first samples, as it grows to this width.
 * @type {(samples: Vector[], room: number) => Vector} */
function middleOf(samples, room) {
  let [low, high, middle, width] = [samples[0], samples[0], samples[0], 0];
  for (const sample of samples) {
    [low, high] = [low.map((x, i) => Math.min(x, sample[i])), high.map((x, i) => Math.max(x, sample[i]))];
    const grown = Math.max(high[0] - low[0], high[1] - low[1]);
    const part = grown > room ? (room - width) / (grown - width) : 1;
    middle = middle.map((x, i) => x + part * ((low[i] + high[i]) / 2 - x));
    if (grown > room) break;
    width = grown;
  }
  return middle;
}
