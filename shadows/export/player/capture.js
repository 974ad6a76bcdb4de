// Makes the canvas's picture a capture, which the desktop program opens.

import { exposureOf } from "player/ambient.js";
import { bundle } from "player/bundle.js";
import { lightNow } from "player/light.js";
import { nameOf, planOf } from "player/state.js";

/** @import {State} from "player/state.js" */

const AFTER_THE_HEADER = 33; // bytes into a PNG

/** Call it straight after drawing. @type {(canvas: HTMLCanvasElement, state: State, tier: string) => string} */
export function captureOf(canvas, state, tier) {
  const { scene, camera, light, time, technique, split } = state;
  const right = planOf(state, split || technique, tier);
  const own = [...new Set([technique, split])].flatMap(
    (name) => scene.techniques[name]?.files.map((way) => [name, way]) ?? [],
  );
  const rights = Object.entries(right.settings).filter(([key]) => own.some(([name]) => key.startsWith(`${name}.`)));
  const settings = {
    ...scene.record.settings,
    ...Object.fromEntries(rights),
    ...planOf(state, technique, tier).settings,
    "shadow.half_bias": state.bias,
    ...(split && {
      "split.enabled": true,
      "split.right": `${split}:flood.steps=${right.steps}:shadow.half_floats=${state.halves && split === "jfa"}`,
      "split.position": state.divider,
    }),
    "image.auto_exposure": false, // a page meters the scene's own camera
    "image.exposure": exposureOf(scene, lightNow(state)),
    "image.size": [canvas.width, canvas.height],
  };
  const files = { techniques: own.map(([, way]) => way), technique_names: own.map(([name]) => name) };
  const record = JSON.stringify({ ...scene.record, ...files, camera, light, time, settings });
  const ascii = record.replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const [kind, data] = (split ? labelled(canvas, state) : canvas).toDataURL("image/png").split(",");
  const png = atob(data);
  const body = `tEXt${bundle.keyword}\0${ascii}`;
  const chunk = fourBytes(body.length - 4) + body + fourBytes(checksum(body));
  return `${kind},${btoa(png.slice(0, AFTER_THE_HEADER) + chunk + png.slice(AFTER_THE_HEADER))}`;
}

/** A copy with the divider, and the name of each side.
 * @type {(canvas: HTMLCanvasElement, state: State) => HTMLCanvasElement} */
function labelled(canvas, state) {
  const { width, height } = canvas;
  const copy = Object.assign(document.createElement("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  const [x, em] = [Math.round(state.divider * width), Math.max(Math.floor(height / 36), 10)];
  pen.drawImage(canvas, 0, 0);
  Object.assign(pen, { font: `${em}px system-ui, sans-serif`, textBaseline: "middle", fillStyle: "#fff" });
  pen.fillRect(x - 1, 0, 2, height);
  [state.technique, state.split].forEach((technique, side) => {
    const text = nameOf(state, technique);
    const across = pen.measureText(text).width + em;
    const left = side ? x + em / 2 : x - em / 2 - across;
    pen.fillStyle = "#14171ce6";
    pen.fillRect(left, em / 2, across, 1.8 * em);
    pen.fillStyle = "#fff";
    pen.fillText(text, left + em / 2, 1.4 * em);
  });
  return copy;
}

/** @param {number} n */
const fourBytes = (n) => String.fromCharCode(...[24, 16, 8, 0].map((shift) => (n >>> shift) & 255));

/** CRC-32. @param {string} bytes */
function checksum(bytes) {
  let remainder = -1;
  for (const byte of bytes) {
    remainder ^= byte.charCodeAt(0);
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  }
  return ~remainder;
}
