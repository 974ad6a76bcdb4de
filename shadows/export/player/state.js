// All that the picture depends on, and how the page's address holds it.

import { bundle } from "player/bundle.js";
import { clamp } from "player/geometry.js";
import { degreesAcross, distanceOf, isSun, resized } from "player/light.js";

/** @import {Plan, Scene, Shot, Vector} from "player/bundle.js" */
/** @typedef {Shot & {technique: string, view: string, passes: number, split: string, divider: number,
 *   size: Vector | null, playing: boolean}} State 0 passes are the scene's own steps */

const MOST_DEGREES = 90;
const LARGEST_SIDE = 4096;

/** What is left out, or makes no sense, is as in the scene. @type {(hash: string) => State} */
export function stateOf(hash) {
  const given = new URLSearchParams(hash.replace("#", ""));
  /** @type {(key: string, choices: string[], usual: string) => string} */
  const choice = (key, choices, usual) =>
    choices.find((each) => each.toLowerCase() === given.get(key)?.toLowerCase()) ?? usual;
  /** @param {string} key @param {number} count */
  const numbers = (key, count) => {
    const values = (given.get(key) ?? "").split(/[,x]/i).map(parseFloat);
    return values.length === count && values.every((x) => Math.abs(x) <= 1e8) ? values : null;
  };
  const names = bundle.scenes.map(({ name }) => name);
  const scene = bundle.scenes[names.indexOf(choice("scene", names, names[0]))];
  const [techniques, { record }] = [Object.keys(scene.techniques), scene];
  const camera = { ...record.camera, position: numbers("eye", 3) ?? record.camera.position };
  const own = [record.light].flat()[0];
  const [place, degrees] = [numbers("light", 3), numbers("degrees", 1)];
  const moved = place ? { ...own, [isSun(own) ? "direction" : "position"]: place } : own;
  const light = (isSun(moved) ? Math.hypot(...moved.direction) : distanceOf(moved)) > 1e-9 ? moved : own;
  return {
    scene,
    camera: distanceOf(camera) > 1e-9 ? camera : record.camera,
    light: degrees ? resized(light, clamp(degrees[0], 0, MOST_DEGREES)) : light,
    time: numbers("time", 1)?.[0] ?? record.time,
    technique: choice("technique", techniques, scene.technique),
    view: choice("view", bundle.views, scene.view),
    passes: Math.round(clamp(numbers("passes", 1)?.[0] ?? 0, 0, bundle.mostPasses)),
    split: choice("split", [...techniques, ""], scene.split),
    divider: clamp(numbers("divider", 1)?.[0] ?? 0.5, 0, 1),
    size: numbers("size", 2)?.map((side) => Math.round(clamp(side, 1, LARGEST_SIDE))) ?? null,
    playing: [...given.keys()].every((key) => key === "scene"), // or a link would not show the same picture
  };
}

/** @param {State} state */
export function hashOf(state) {
  /** @param {State} state */
  const written = ({ technique, passes, view, split, divider, size, time, camera, light }) => ({
    ...{ technique, passes, view, split, divider, time },
    size: size?.join("x"),
    eye: camera.position,
    light: isSun(light) ? light.direction : light.position,
    degrees: degreesAcross(light).toPrecision(6),
  });
  const named = `scene=${encodeURIComponent(state.scene.name)}`;
  const usual = Object.values(written(stateOf(named)));
  const changes = Object.entries(written(state)).filter(([, value], i) => `${value}` !== `${usual[i]}`);
  const pairs = changes.map(([key, value]) => `${key}=${encodeURIComponent(`${value}`).replaceAll("%2C", ",")}`);
  return `#${[...(state.scene === bundle.scenes[0] ? [] : [named]), ...pairs].join("&")}`;
}

/** A technique with no flood shows that of jfa. @type {(state: State, technique: string, tier: string) => Plan} */
export function planOf({ scene, view, passes }, technique, tier) {
  const count = scene.techniques[technique].floods ? passes : 0;
  return scene.plans[`${tier} ${technique} ${view} ${count}`] ?? scene.plans[`${tier} jfa ${view} ${passes}`];
}
