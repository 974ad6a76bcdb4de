// All that the picture depends on, and how the page's address holds it.

import { bundle } from "player/bundle.js";
import { clamp } from "player/geometry.js";
import { degreesAcross, distanceOf, isSun, resized } from "player/light.js";

/** @import {Plan, Scene, Shot, Vector} from "player/bundle.js" */
/** @typedef {Shot & {technique: string, view: string, passes: number, split: string, divider: number,
 *   halves: boolean, bias: number, size: Vector | null, playing: boolean}} State 0 passes are the scene's own steps */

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
    divider: clamp(numbers("divider", 1)?.[0] ?? scene.divider, 0, 1),
    halves: Boolean(numbers("halves", 1)?.[0] ?? scene.halves),
    bias: clamp(numbers("bias", 1)?.[0] ?? scene.halfBias, 0, 16),
    size: numbers("size", 2)?.map((side) => Math.round(clamp(side, 1, LARGEST_SIDE))) ?? null,
    // Any other link opens paused, or it would not show the same picture.
    playing: given.has("play") || [...given.keys()].every((key) => key === "scene"),
  };
}

/** @param {State} state */
export function hashOf(state) {
  /** @param {State} state */
  const written = ({ technique, passes, view, split, divider, halves, bias, size, time, camera, light }) => ({
    ...{ technique, passes, view, split, divider, bias, time },
    halves: Number(halves),
    size: size?.join("x"),
    eye: camera.position,
    light: isSun(light) ? light.direction : light.position,
    degrees: degreesAcross(light).toPrecision(6),
  });
  const named = `scene=${encodeURIComponent(state.scene.name)}`;
  const plays = state.playing && state.scene.moves; // so it has no one time
  const usual = Object.values(written(stateOf(named)));
  const changes = Object.entries(written(plays ? { ...state, time: state.scene.record.time } : state)).filter(
    ([, value], i) => `${value}` !== `${usual[i]}`,
  );
  const pairs = changes.map(([key, value]) => `${key}=${encodeURIComponent(`${value}`).replaceAll("%2C", ",")}`);
  if (plays && pairs.length) pairs.push("play=1");
  return `#${[...(state.scene === bundle.scenes[0] ? [] : [named]), ...pairs].join("&")}`;
}

/** Whether the view is of a flood that the technique lacks, and so shows that of jfa.
 * @type {(state: State, technique: string) => boolean} */
export const borrowsFlood = ({ scene, view }, technique) =>
  !["shaded", "visibility"].includes(view) && !scene.techniques[technique].floods;

/** What one side shows, in words. @type {(state: State, technique: string) => string} */
export function nameOf(state, technique) {
  if (borrowsFlood(state, technique)) return `jfa's flood, as ${technique} has none`;
  const { steps } = planOf({ ...state, view: "shaded" }, "jfa", "full");
  const passes = state.scene.techniques[technique].floods
    ? `, ${steps.length} pass${steps.length > 1 ? "es" : ""}`
    : "";
  return technique + passes + (state.halves && technique === "jfa" ? ", halves" : "");
}

/** A draft has only the camera's views. Beside a lowered picture, whose maps are half as wide, it
 * needs one more pass to reach as far.
 * @type {(state: State, technique: string, tier: string, finished?: string) => Plan} */
export function planOf(state, technique, tier, finished = tier) {
  const { scene, view } = state;
  const isLit = ["shaded", "visibility"].includes(view);
  const name = borrowsFlood(state, technique) ? "jfa" : technique;
  const setup = name === "jfa" && state.halves && isLit ? "jfa:halves" : name;
  const asked = state.passes || scene.plans["full jfa shaded 0"].steps.length;
  const passes =
    isLit && tier !== finished && finished !== "full" ? Math.min(asked + 1, bundle.mostPasses) : state.passes;
  const count = scene.techniques[name].floods && view !== "seeds" ? passes : 0;
  const plan = scene.plans[`${isLit ? tier : finished} ${setup} ${isLit ? "shaded" : view} ${count}`];
  if (view !== "visibility") return plan;
  const { finish } = scene.plans[`${tier} ${setup} visibility 0`].lists;
  return { ...plan, lists: { ...plan.lists, finish }, settings: { ...plan.settings, "image.view": view } };
}
