// Vectors are plain arrays, and matrices are the browser's own.

/** @import {Vector} from "player/bundle.js" */

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const plus = (a, b, times = 1) => a.map((x, i) => x + times * b[i]);
/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => plus(a, b, -1);
/** @type {(a: Vector, by: number) => Vector} */
export const scaled = (a, by) => a.map((x) => x * by);
/** @type {(a: Vector) => Vector} */
export const unit = (a) => scaled(a, 1 / Math.hypot(...a));
/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** The tangent of half an angle. @param {number} degrees */
export const halfTangent = (degrees) => Math.tan((degrees * Math.PI) / 360);

/** @param {Vector[]} each the four rows */
export const rows = (...each) => new DOMMatrix([0, 1, 2, 3].flatMap((i) => each.map((row) => row[i])));
/** @type {(matrix: DOMMatrix, number: number) => Vector} */
export const row = (matrix, number) => [...matrix.toFloat64Array()].filter((_, i) => i % 4 === number);

/** @type {(matrix: DOMMatrix, point: Vector) => Vector} */
export function apply(matrix, [x, y, z]) {
  const moved = matrix.transformPoint({ x, y, z });
  return [moved.x, moved.y, moved.z, moved.w];
}

/** The vector turned about the vertical and tilted upward, short of the poles.
 * @type {(vector: Vector, yawDegrees: number, pitchDegrees: number) => Vector} */
export function swing([x, y, z], yawDegrees, pitchDegrees) {
  const yaw = Math.atan2(x, z) + (yawDegrees * Math.PI) / 180;
  const pitch = clamp(Math.atan2(y, Math.hypot(x, z)) + (pitchDegrees * Math.PI) / 180, -1.56, 1.56);
  const level = Math.cos(pitch);
  return scaled([level * Math.sin(yaw), Math.sin(pitch), level * Math.cos(yaw)], Math.hypot(x, y, z));
}

/** The rotation of an upright camera. @param {Vector} forward */
export function cameraAxes([x, y, z]) {
  const level = Math.hypot(x, z);
  const [a, b] = level > 1e-9 ? [-z / level, x / level] : [1, 0];
  return rows([a, 0, b, 0], [-b * y, b * x - a * z, a * y, 0], [-x, -y, -z, 0], [0, 0, 0, 1]);
}

/** The rotation of a light, as in lamp.py. @param {Vector} forward */
export function lightAxes([x, y, z]) {
  const level = Math.hypot(x, z);
  const [a, b, k] = level > 1e-12 ? [x / level, z / level, 1 + y] : [1, 0, 1 + y];
  const turn = rows(
    [1 - k * a * a, x, -k * a * b, 0],
    [-x, -y, -z, 0],
    [-k * a * b, z, 1 - k * b * b, 0],
    [0, 0, 0, 1],
  );
  return new DOMMatrix().rotate(0, 0, 14).rotate(90, 0, 0).multiply(turn);
}
