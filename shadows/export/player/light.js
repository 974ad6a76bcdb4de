// How a sun or a spot sees the scene. It follows sun.py and perspective.py, and a test compares them.

import { constants } from "player/bundle.js";
import { apply, clamp, halfTangent, lightAxes, minus, plus, row, rows, scaled, swing, unit } from "player/geometry.js";

/** @import {Light, Plan, Shot, Vector} from "player/bundle.js" */
/**
 * @typedef {{x: number, y: number, texel: number, fade?: number}} MapWindow
 * @typedef {{clipFromWorld: DOMMatrix, penumbraScale: number, texelHeights: Vector, farOverNear: number}} Space
 * @typedef {{bounds: Vector, widestPenumbra: number, planeFromOffset: DOMMatrix, origin: Vector,
 *   fade: number, sceneWindow: MapWindow, extraMargin: (depth: number) => number,
 *   space: (window: MapWindow) => Space}} Projection
 */

/** @param {Light} light */
export const isSun = (light) => light.kind === "sun";
/** @param {Light} light */
export const forwardOf = (light) => unit(isSun(light) ? light.direction : minus(light.target, light.position));
/** @param {{position: Vector, target: Vector}} aimed */
export const distanceOf = (aimed) => Math.hypot(...minus(aimed.target, aimed.position));

/** @type {(light: Light, yaw: number, pitch: number) => Light} */
export function orbited(light, yaw, pitch) {
  const toward = swing(scaled(forwardOf(light), -1), yaw, pitch);
  if (isSun(light)) return { ...light, direction: scaled(toward, -1) };
  return { ...light, position: plus(light.target, toward, distanceOf(light)) };
}

/** @param {Shot} shot */
export const lightNow = ({ light, time }) =>
  light.turn_degrees_per_second * time ? orbited(light, light.turn_degrees_per_second * time, 0) : light;

/** @param {Light} light */
export const degreesAcross = (light) =>
  isSun(light) ? light.angular_diameter_degrees : (Math.atan2(light.radius, distanceOf(light)) * 360) / Math.PI;

/** @type {(light: Light, degrees: number) => Light} */
export const resized = (light, degrees) =>
  isSun(light)
    ? { ...light, angular_diameter_degrees: degrees }
    : { ...light, radius: distanceOf(light) * halfTangent(degrees) };

/** @type {(x: number, y: number, texel: number, move: number) => MapWindow} */
export const snapped = (x, y, texel, move) => {
  const step = move * texel;
  return { x: Math.round(x / step) * step, y: Math.round(y / step) * step, texel };
};

/** Each axis's least value, then each one's greatest. @param {Vector[]} points */
const extent = (points) =>
  [Math.min, Math.max].map((pick) => [0, 1, 2].map((axis) => pick(...points.map((point) => point[axis]))));

/** The one map that holds all of the bounds. @type {(bounds: Vector, size: number) => MapWindow} */
function windowRound([left, bottom, right, top], size) {
  const texel = Math.max(right - left, top - bottom, 1e-6) / (size - 2 * constants.BORDER_TEXELS);
  return { x: (left + right) / 2, y: (bottom + top) / 2, texel };
}

/** @type {(shot: Shot, plan: Plan, aspect: number) => Projection} */
export function projectionOf(shot, { mapSize, filterTexels }, aspect) {
  const own = isSun(shot.light) ? orthographic(shot, mapSize, aspect) : perspective(shot, mapSize);
  return { ...own, widestPenumbra: Math.max(own.widestPenumbra, filterTexels * own.sceneWindow.texel) };
}

/** @type {(shot: Shot, size: number, aspect: number) => Projection} */
function orthographic({ scene, camera, light }, size, aspect) {
  const axes = lightAxes(forwardOf(light));
  const spread = halfTangent(light.angular_diameter_degrees);
  const [low, high] = extent(scene.hull.map((point) => apply(axes, point)));
  const bounds = [low[0], low[1], high[0], high[1]];
  const width = Math.max(high[0] - low[0], high[1] - low[1], 1e-6);
  const [near, far] = [-high[2] - 0.01 * width, -low[2] + 0.01 * width];
  const depth = far - near;
  /** @param {number} least of the steepness */
  const widest = (least) =>
    spread * Math.min(depth, (scene.levels[1] - scene.levels[0]) / Math.max(Math.abs(row(axes, 2)[1]), least));

  // The single map holds a sphere round what the camera sees, if the scene is larger than that.
  const corner = Math.atan(Math.hypot(aspect, 1) * halfTangent(camera.fov_degrees));
  const narrow = 1 / (2 * Math.cos(corner));
  const [ahead, radius] = scaled(
    corner < Math.PI / 4 ? [narrow, narrow] : [Math.cos(corner), Math.sin(corner)],
    scene.fitDistance,
  );
  const seen = 2 * radius + 2 * Math.min(widest(0.1), constants.MAX_MARGIN_FRACTION * 2 * radius);
  const [x, y] = apply(axes, plus(camera.position, unit(minus(camera.target, camera.position)), ahead));
  const round = { ...snapped(x, y, seen / (size - 2 * constants.BORDER_TEXELS), 1), fade: scene.fitDistance };
  return {
    bounds,
    widestPenumbra: widest(1e-9),
    planeFromOffset: axes,
    origin: apply(axes, camera.position),
    fade: scene.fadeDistance || Infinity,
    sceneWindow: width <= seen ? windowRound(bounds, size) : round,
    extraMargin: () => 0,
    space({ x, y, texel }) {
      const scale = 2 / (size * texel);
      const box = rows(
        [scale, 0, 0, -x * scale],
        [0, scale, 0, -y * scale],
        [0, 0, -2 / depth, -(near + far) / depth],
        [0, 0, 0, 1],
      );
      const height = texel / depth;
      return {
        clipFromWorld: box.multiply(axes),
        penumbraScale: spread / height,
        texelHeights: [height, height],
        farOverNear: 1,
      };
    },
  };
}

/** @type {(shot: Shot, size: number) => Projection} */
function perspective({ scene, camera, light }, size) {
  const lightFromWorld = lightAxes(forwardOf(light)).translate(...scaled(light.position, -1));
  const points = scene.hull.map((point) => apply(lightFromWorld, point));
  const [farthest, nearest] = extent(points).map((corner) => -corner[2]);
  const near = Math.max(0.98 * nearest, constants.NEAR_FRACTION * distanceOf(light));
  const far = Math.max(1.02 * Math.min(farthest, light.range || Infinity), 1.1 * near);
  const lit = halfTangent(light.cone_degrees);
  const cone = lit + Math.min(light.radius / near, 2 * constants.MAX_MARGIN_FRACTION * lit);
  const [low, high] = extent(points.map((point) => point.map((x) => clamp(x / -point[2], -cone, cone))));
  const bounds = nearest > 0 ? [low[0], low[1], high[0], high[1]] : [-cone, -cone, cone, cone];
  const widestPenumbra = Math.min(light.radius * (1 / near - 1 / far), cone / 2);
  const divided = rows([1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, -1, 0]);
  return {
    bounds,
    widestPenumbra,
    planeFromOffset: divided.multiply(lightFromWorld).translate(...camera.position),
    origin: [0, 0],
    fade: Infinity,
    sceneWindow: windowRound(bounds, size),
    extraMargin(depth) {
      const blocker = Math.max(near, constants.NEAREST_BLOCKER * depth);
      return Math.max(Math.min(light.radius * (1 / blocker - 1 / depth), constants.MOST_MARGIN) - widestPenumbra, 0);
    },
    space({ x, y, texel }) {
      const [scale, depth] = [2 / (size * texel), far - near];
      const frustum = rows(
        [scale, 0, x * scale, 0],
        [0, scale, y * scale, 0],
        [0, 0, -(near + far) / depth, (-2 * near * far) / depth],
        [0, 0, -1, 0],
      );
      return {
        clipFromWorld: frustum.multiply(lightFromWorld),
        penumbraScale: (light.radius / texel) * (1 / near - 1 / far),
        texelHeights: [(texel * near) / depth, (texel * far) / depth],
        farOverNear: far / near,
      };
    },
  };
}
