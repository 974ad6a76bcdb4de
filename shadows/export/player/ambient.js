// The sky's image and the probes, whose light follows the sun. page_light.py has lit them.

import { bytesOf, floatsOf } from "player/bundle.js";
import { clamp, scaled } from "player/geometry.js";
import { forwardOf } from "player/light.js";

/** @import {Light, Scene, Texels} from "player/bundle.js" */
/** @import {Device} from "player/device.js" */

const DEGREES = 180 / Math.PI;

/** The four nearest of the light's baked directions, each with its weight.
 * @type {(scene: Scene, light: Light) => number[][]} */
function nearest({ ambient: { yaws, yaw, pitches } }, light) {
  const [x, y, z] = scaled(forwardOf(light), -1);
  const across = (((Math.atan2(x, z) * DEGREES - yaw + 720) * yaws) / 360) % yaws;
  const pitch = Math.atan2(y, Math.hypot(x, z)) * DEGREES;
  const row = clamp(pitches.filter((each) => each <= pitch).length - 1, 0, pitches.length - 2);
  const up = clamp((pitch - pitches[row]) / (pitches[row + 1] - pitches[row]), 0, 1);
  return [1 - up, up].flatMap((v, j) =>
    [1 - (across % 1), across % 1].map((u, i) => [(row + j) * yaws + ((Math.floor(across) + i) % yaws), u * v]),
  );
}

/** @type {(scene: Scene, light: Light) => number} */
export const exposureOf = (scene, light) =>
  nearest(scene, light).reduce((product, [bake, weight]) => product * scene.ambient.exposures[bake] ** weight, 1);

export class Ambient {
  /** @type {Record<string, WebGLTexture>} */ textures = {};
  #lit = "";

  /** @param {Device} device @param {Scene} scene */
  constructor(device, scene) {
    this.device = device;
    this.scene = scene;
    for (const [sampler, texels] of Object.entries(scene.ambient.textures))
      this.textures[sampler] = upload(device, texels, texels.levels.map(floatsOf));
  }

  /** @param {Light} light */
  follow(light) {
    const [bakes, { shares, textures }] = [nearest(this.scene, light), this.scene.ambient];
    if (this.#lit === (this.#lit = bakes.join())) return;
    const most = floatsOf(textures.probe_faces.levels[0]);
    const faces = new Float32Array(most.length);
    for (const [bake, weight] of bakes) {
      const roots = bytesOf(shares[bake]);
      for (let i = 0; i < faces.length; i++) faces[i] += (weight / 255 ** 2) * most[i] * roots[i] * roots[i];
    }
    this.device.gl.deleteTexture(this.textures.probe_faces);
    this.textures.probe_faces = upload(this.device, textures.probe_faces, [faces]);
  }
}

/** Three channels are a sky's, which is filtered and wraps round.
 * @type {(device: Device, texels: Texels, levels: Float32Array[]) => WebGLTexture} */
function upload(device, { size: [width, height], channels }, levels) {
  const gl = device.gl;
  const isSky = channels === 3;
  const [stored, layout] = isSky ? [gl.RGB16F, gl.RGB] : channels > 1 ? [gl.RGBA32F, gl.RGBA] : [gl.R32F, gl.RED];
  const texture = device.texture(stored, width, height, isSky ? gl.LINEAR : gl.NEAREST, levels.length, [isSky, false]);
  levels.forEach((floats, n) =>
    gl.texSubImage2D(gl.TEXTURE_2D, n, 0, 0, width >> n, height >> n, layout, gl.FLOAT, floats),
  );
  return texture;
}
