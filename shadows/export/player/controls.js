// The panel, the pointer and the keys.

import { bundle } from "player/bundle.js";
import { clamp, minus, plus, scaled, swing } from "player/geometry.js";
import { degreesAcross, distanceOf, forwardOf, isSun, orbited, resized } from "player/light.js";
import { hashOf, planOf, stateOf } from "player/state.js";
import { inPicture } from "player/uniforms.js";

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
  onInput("scene", (name) => change(stateOf(`scene=${encodeURIComponent(name)}`)));
  onInput("passes", (count) => setPasses(Number(count)));
  onInput("degrees", (degrees) => change({ light: resized(player.state.light, Number(degrees)) }));
  element("play").addEventListener("click", () => change({ playing: !player.state.playing }));
  addEventListener("hashchange", () => change(stateOf(location.hash)));
  addEventListener("keydown", (event) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!way || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    setPasses(Number(element("passes").value) + way);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    orbit(0, 0, 1.0013 ** (event.deltaY * (event.deltaMode ? 30 : 1)));
  });
  const degreesPerPixel = () => DEGREES_PER_HEIGHT / canvas.clientHeight;
  onDrag(canvas, (x, y, pinch) => orbit(-x * degreesPerPixel(), y * degreesPerPixel(), 1 / pinch));
  onDrag(element("sun"), (x, y) =>
    change({ light: orbited(player.state.light, x * degreesPerPixel(), (-y * degreesPerPixel()) / 2) }),
  );
  onDrag(element("divider"), (x) => change({ divider: clamp(player.state.divider + x / canvas.clientWidth, 0, 1) }));
  new ResizeObserver(() => {
    player.shown = "";
    display(player);
  }).observe(canvas);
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

/** Makes the panel and the handles say what the state does. @param {Player} player */
function display({ state, canvas }) {
  const { scene, camera, light, technique, split } = state;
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
  const { steps } = planOf(state, "jfa", "full");
  const floods = [technique, split].some((name) => scene.techniques[name]?.floods);
  Object.assign(element("passes"), { max: bundle.mostPasses, value: steps.length });
  element("degrees").value = `${degreesAcross(light)}`;
  const texts = {
    description: scene.description,
    summary: scene.techniques[technique].summary,
    steps: `${steps.length}: ${floods ? steps.join(" ") : "no flood here"}`,
    across: `${degreesAcross(light).toFixed(1)}°`,
    play: state.playing ? "Pause" : "Play",
    left: technique,
    right: split,
  };
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
  for (const note of document.querySelectorAll("[data-view]"))
    note.toggleAttribute("hidden", note.getAttribute("data-view") !== state.view);
  element("play").hidden = !scene.moves;
  element("divider").hidden = !split;
  element("divider").style.left = `${100 * state.divider}%`;
  element("stage").style.setProperty("--aspect", state.size ? `${state.size[0] / state.size[1]}` : null);

  // The light's handle stands near the camera's target, on the side that the light comes from.
  const place = plus(isSun(light) ? camera.target : light.target, forwardOf(light), -0.3 * distanceOf(camera));
  const [x, y] = inPicture(state, canvas.clientWidth / canvas.clientHeight, place).map(
    (each) => 100 * clamp(each, 0.07, 0.93),
  );
  Object.assign(element("sun").style, { left: `${x}%`, top: `${y}%` });
}
