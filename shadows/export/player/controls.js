// The panel, the pointer and the keys.

import { bundle } from "player/bundle.js";
import { clamp, minus, plus, scaled, swing } from "player/geometry.js";
import { degreesAcross, distanceOf, forwardOf, isSun, orbited, resized } from "player/light.js";
import { borrowsFlood, hashOf, nameOf, planOf, stateOf } from "player/state.js";
import { inPicture } from "player/uniforms.js";

/** @import {Light, Vector} from "player/bundle.js" */
/** @import {Player} from "player/player.js" */
/** @import {State} from "player/state.js" */

const DEGREES_PER_HEIGHT = 180; // of a drag

/** @param {string} id */
export const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {Player} player */
export function connect(player) {
  const { canvas } = player;
  let writing = 0;
  /** @param {Partial<State>} changes */
  function change(changes) {
    Object.assign(player.state, changes);
    player.shown = "";
    display(player);
    clearTimeout(writing); // browsers limit how often an address may change
    writing = setTimeout(() => history.replaceState(null, "", hashOf(player.state)), 200);
  }
  /** @param {number} yaw @param {number} pitch @param {number} zoom */
  function orbit(yaw, pitch, zoom) {
    const { camera } = player.state;
    const factor = clamp(distanceOf(camera) * zoom, 1e-3, 1e6) / distanceOf(camera);
    change({
      camera: {
        ...camera,
        position: plus(camera.target, swing(minus(camera.position, camera.target), yaw, pitch), factor),
      },
    });
  }
  /** @param {number} count */
  const setPasses = (count) => change({ passes: clamp(count, 1, bundle.mostPasses) });
  /** @type {(id: string, act: (value: string) => void) => void} */
  const onInput = (id, act) => element(id).addEventListener("input", () => act(element(id).value));

  for (const key of ["technique", "view", "split"]) onInput(key, (value) => change({ [key]: value }));
  onInput("scene", (name) => change({ ...stateOf(`scene=${encodeURIComponent(name)}`), size: player.state.size }));
  onInput("depths", (kind) => {
    const { technique, split } = player.state;
    const isShown = kind === "floats" || [technique, split].includes("jfa");
    change({ halves: kind !== "floats", bias: Number(kind !== "acne"), technique: isShown ? technique : "jfa" });
  });
  onInput("passes", (count) => setPasses(Number(count)));
  onInput("degrees", (degrees) => change({ light: resized(player.state.light, Number(degrees)) }));
  element("play").addEventListener("click", () => change({ playing: !player.state.playing }));
  addEventListener("hashchange", () => change(stateOf(location.hash)));
  addEventListener("keydown", (event) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const isTheirs = event.target instanceof Element && event.target.matches("select, input, textarea");
    if (!way || isTheirs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    setPasses(Number(element("passes").value) + way);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    orbit(0, 0, 1.0013 ** (event.deltaY * (event.deltaMode ? 30 : 1)));
  });
  const degreesPerPixel = () => DEGREES_PER_HEIGHT / canvas.clientHeight;
  onDrag(canvas, (x, y, pinch) => orbit(-x * degreesPerPixel(), y * degreesPerPixel(), 1 / pinch));
  onDrag(element("sun"), (x, y) => change({ light: dragged(player, [x, y]) }));
  onDrag(element("divider"), (x) => change({ divider: clamp(player.state.divider + x / canvas.clientWidth, 0, 1) }));
  new ResizeObserver(() => {
    player.shown = "";
    display(player);
  }).observe(canvas);
  player.onDrawn = () => (element("quality").textContent = quality(player));
  display(player);
}

/** Gives the pointers' mean move in pixels, and how far two fingers have spread.
 * @type {(target: HTMLElement, act: (x: number, y: number, pinch: number) => void) => void} */
function onDrag(target, act) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  const spread = ([a, b] = [...pointers.values()]) => (b ? Math.hypot(...minus(a, b)) || 1 : 1);
  target.addEventListener("pointerdown", (event) => {
    target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  });
  target.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  target.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    const [last, before] = [pointers.get(pointerId), spread()];
    if (!last) return;
    pointers.set(pointerId, [clientX, clientY]);
    const [x, y] = scaled(minus([clientX, clientY], last), 1 / pointers.size);
    act(x, y, spread() / before);
  });
}

/** The light's handle stands near the camera's target, on the side that the light comes from.
 * @type {(player: Player, light: Light) => Vector} in pixels */
function handleOf({ state, canvas }, light) {
  const place = plus(
    isSun(light) ? state.camera.target : light.target,
    forwardOf(light),
    -0.3 * distanceOf(state.camera),
  );
  const [x, y] = inPicture(state, canvas.clientWidth / canvas.clientHeight, place);
  return [x * canvas.clientWidth, y * canvas.clientHeight];
}

/** The light whose handle has come nearest to moving by these pixels. @type {(player: Player, by: Vector) => Light} */
function dragged(player, by) {
  let light = player.state.light;
  const wanted = plus(handleOf(player, light), by);
  /** @param {Light} light */
  const miss = (light) => Math.hypot(...minus(handleOf(player, light), wanted));
  for (let degrees = Math.min(0.5 * Math.hypot(...by), 8); degrees > 0.02; degrees *= 0.85) {
    const from = light;
    for (const [yaw, pitch] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      const tried = orbited(from, yaw * degrees, pitch * degrees);
      if (miss(tried) < miss(light)) light = tried;
    }
  }
  return light;
}

/** Says what is run, if that is less than what was asked for. @param {Player} player */
function quality({ frames, shown, isCompiling, isFinished, state }) {
  if (isCompiling) return "The shaders are being compiled…";
  if (shown === "full") return "";
  const floods = frames.find((_, side) => state.scene.techniques[[state.technique, state.split][side]]?.floods);
  const { mapSize, steps, cascades } = (floods ?? frames[0]).plan;
  const maps = `${cascades > 1 ? "maps" : "one map"} of ${mapSize}²`;
  const why = isFinished ? "Quality is lowered for this device" : "A draft, while things move";
  return `${why}: ${maps}${floods ? `, with steps ${steps.join(" ")}` : ""}.`;
}

/** Makes the panel and the handles say what the state does. @param {Player} player */
function display(player) {
  const { state, canvas } = player;
  const { scene, light, technique, split } = state;
  const techniques = Object.keys(scene.techniques);
  const choices = {
    scene: bundle.scenes.map(({ name }) => name),
    technique: techniques,
    view: bundle.views,
    split: ["", ...techniques],
  };
  const chosen = Object.values({ scene: scene.name, technique, view: state.view, split });
  Object.entries(choices).forEach(([id, names], i) => {
    element(id).replaceChildren(...names.map((name) => new Option(name || "nothing", name, false, name === chosen[i])));
  });
  const { steps } = planOf({ ...state, view: "shaded" }, "jfa", "full");
  const floods = [technique, split].some(
    (name) => name && (scene.techniques[name].floods || borrowsFlood(state, name)),
  );
  element("depths").value = !state.halves ? "floats" : state.bias ? "halves" : "acne";
  Object.assign(element("passes"), { max: bundle.mostPasses, value: steps.length });
  element("degrees").value = `${degreesAcross(light)}`;
  const texts = {
    description: scene.description,
    summary: borrowsFlood(state, technique)
      ? `This is ${nameOf(state, technique)}.`
      : scene.techniques[technique].summary,
    steps: `${steps.length}: ${floods ? steps.join(" ") : "no flood here"}`,
    across: `${degreesAcross(light).toFixed(1)}°`,
    play: state.playing ? "Pause" : "Play",
    left: nameOf(state, technique),
    right: split && nameOf(state, split),
  };
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
  for (const note of document.querySelectorAll("[data-view]"))
    note.toggleAttribute("hidden", note.getAttribute("data-view") !== state.view);
  element("play").hidden = !scene.moves;
  element("divider").hidden = !split;
  element("divider").style.left = `${100 * state.divider}%`;
  element("stage").style.setProperty("--aspect", state.size ? `${state.size[0] / state.size[1]}` : null);

  const sides = [canvas.clientWidth, canvas.clientHeight];
  const [x, y] = handleOf(player, light).map((each, axis) => 100 * clamp(each / sides[axis], 0.07, 0.93));
  Object.assign(element("sun").style, { left: `${x}%`, top: `${y}%` });
}
