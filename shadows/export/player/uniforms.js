// The members of the uniform blocks that follow the camera and the light. Python has packed the rest.

import { exposureOf } from "player/ambient.js";
import { apply, cameraAxes, halfTangent, lightAxes, minus, row, rows, scaled, unit } from "player/geometry.js";
import { forwardOf, isSun } from "player/light.js";

/** @import {Shot, Vector} from "player/bundle.js" */
/** @import {MapWindow, Projection, Space} from "player/light.js" */
/** @typedef {Record<string, Record<string, any>>} Blocks the members; under `each`, those of each view */

/** @param {Shot} shot */
const viewAxes = ({ camera }) => cameraAxes(unit(minus(camera.target, camera.position)));
/** @param {Shot} shot */
const farSide = ({ scene, camera }) => Math.hypot(...minus(camera.position, scene.sphere[0])) + scene.sphere[1];

/** @type {(shot: Shot, aspect: number) => DOMMatrix} */
export function clipFromWorld(shot, aspect) {
  const up = 1 / halfTangent(shot.camera.fov_degrees);
  const lens = rows([up / aspect, 0, 0, 0], [0, up, 0, 0], [0, 0, 0, -2e-6 * farSide(shot)], [0, 0, -1, 0]);
  return lens.multiply(viewAxes(shot)).translate(...scaled(shot.camera.position, -1));
}

/** @type {(shot: Shot, size: Vector, projection: Projection) => Blocks} */
export function frameBlocks(shot, [width, height], { bounds, origin, planeFromOffset, fade }) {
  const { scene, camera, light } = shot;
  const pixel = (2 * halfTangent(camera.fov_degrees)) / height;
  const ray = rows(
    [pixel, 0, (-pixel * width) / 2, 0],
    [0, pixel, (-pixel * height) / 2, 0],
    [0, 0, -1, 0],
    [0, 0, 0, 1],
  );
  const forward = forwardOf(light);
  const place = isSun(light) ? [...scaled(forward, -1), 0] : [...minus(light.position, camera.position), 1];
  const radii = [0, 1].flatMap((axis) => scaled(row(lightAxes(forward), axis), light.radius));
  return {
    FrameUniforms: {
      ray_from_pixel: viewAxes(shot).inverse().multiply(ray),
      gbuffer_texel: [1 / width, 1 / height],
      pixel_width: pixel,
    },
    LightUniforms: { light_place: place, light_forward: forward },
    ProbeUniforms: { lattice_focus: minus(scene.ambient.focus, camera.position) },
    LookUniforms: {
      exposure: exposureOf(scene, light),
      sun_forward: forward,
      fog_bounds: [scene.levels[1] - camera.position[1], farSide(shot)],
      bodies: isSun(light) ? [] : [...place, ...radii],
    },
    PlaneUniforms: {
      each: [{ from_offset: planeFromOffset, bounds: bounds.map((side, i) => side - origin[i % 2]) }],
      fade_distance: Math.min(fade, 1e18),
    },
  };
}

/** @type {(shot: Shot, matrices: DOMMatrix[]) => Blocks} */
export const drawBlock = ({ scene, camera }, matrices) => ({
  DrawUniforms: {
    each: matrices.map((matrix) => ({ clip_from_world: matrix.translate(...scene.origin) })),
    eye: minus(camera.position, scene.origin),
    leaf_threshold: scene.leafThreshold,
  },
});

/** @type {(shot: Shot, size: number, windows: MapWindow[], projection: Projection) => Blocks} */
export function viewBlocks(shot, size, windows, projection) {
  const views = windows.map((window) =>
    viewMembers(shot, size, window, projection.space(window), projection.sceneWindow.texel),
  );
  return {
    MapUniforms: {
      each: views.map(({ map }) => map),
      map_size: size,
      map_texel: 1 / size,
      pyramid_side: 2 ** Math.ceil(Math.log2(Math.ceil(size / 8))),
      edge_texels: shot.scene.edgeTexels,
      outline_axes: [1, 0, 0, 1],
    },
    ViewUniforms: {
      each: views.map(({ view }) => view),
      fade_distance: Math.min(windows[0].fade ?? Infinity, 1e30),
      has_maps: 1,
    },
    ...regionsBlock(windows, size),
  };
}

/** @type {(shot: Shot, size: number, window: MapWindow, space: Space, sceneTexel: number) => {map: object, view: object}} */
function viewMembers(shot, size, { x, y, texel }, space, sceneTexel) {
  const half = size / 2;
  const mapFromWorld = rows([half, 0, 0, half], [0, half, 0, half], [0, 0, -0.5, 0.5], [0, 0, 0, 1]).multiply(
    space.clipFromWorld,
  );
  const mapFromOffset = mapFromWorld.translate(...shot.camera.position);
  const worldFromMap = mapFromWorld.inverse();
  const [floor, ceiling] = shot.scene.levels.map((level) => {
    const [a, b, rise, c] = minus(row(worldFromMap, 1), scaled(row(worldFromMap, 3), level));
    return rise > 1e-3 * Math.abs(c) ? scaled([a, b, c], -1 / rise) : null;
  });
  return {
    map: {
      texel_width: texel,
      texel_heights: space.texelHeights,
      penumbra_scale: space.penumbraScale,
      far_over_near: space.farOverNear,
      corner_tangents: isSun(shot.light) ? [0, 0] : [x - half * texel, y - half * texel],
      scene_floor: floor ?? [0, 0, 0],
      scene_ceiling: ceiling ?? [0, 0, 1],
    },
    view: { map_from_offset: mapFromOffset, offset_from_map: mapFromOffset.inverse(), scene_texel: sceneTexel / texel },
  };
}

/** @type {(windows: MapWindow[], size: number) => Blocks} */
function regionsBlock([widest, ...finer], size) {
  const regions = Array.from({ length: 8 }, (_, i) => {
    if (!finer[i]) return [1e9, 1e9, 1, 0];
    const { x, y, texel } = finer[i];
    return [
      (x - widest.x) / widest.texel + size / 2,
      (y - widest.y) / widest.texel + size / 2,
      widest.texel / texel,
      0,
    ];
  });
  return { RegionsUniforms: { view_regions: regions.flat() } };
}

/** Where a point lies in the picture, in fractions from its top left.
 * @type {(shot: Shot, aspect: number, point: Vector) => Vector} */
export function inPicture(shot, aspect, point) {
  const [x, y, , w] = apply(clipFromWorld(shot, aspect), point);
  return [0.5 + x / w / 2, 0.5 - y / w / 2];
}
