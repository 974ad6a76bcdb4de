// Goes down a plan's lists, whose calls page_passes.py has spelt out. WebGL 2 cannot clip a triangle
// to its part of an atlas, so here each view has textures of its own.

import { bundle, constants } from "player/bundle.js";
import { fitCascades } from "player/cascades.js";
import { rows, scaled } from "player/geometry.js";
import { lightNow, projectionOf } from "player/light.js";
import { pose } from "player/scene.js";
import { clipFromWorld, drawBlock, frameBlocks, viewBlocks } from "player/uniforms.js";

/** @import {Call, Pass, Plan, Shot, Vector} from "player/bundle.js" */
/** @import {Device} from "player/device.js" */
/** @import {MapWindow} from "player/light.js" */
/** @import {Uploaded} from "player/scene.js" */
/** @import {Blocks} from "player/uniforms.js" */

const PLACES = Array(8).fill([0, 1, 0, 0]).flat();
const ATLAS = Array.from({ length: 8 }, (_, view) => ({ first_view: view, atlas_rows: 1, atlas_places: PLACES }));
const DRAWN_FROM_CLIP = rows([1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, -0.5], [0, 0, 0, 1]); // see shadow/depth.glsl

export class Frame {
  /** @type {MapWindow[]} */ windows = [];
  /** @type {Blocks} */ blocks = {};
  /** @type {Blocks[]} */ #viewers = []; // the camera, and the light

  /** @param {Device} device @param {Uploaded} uploaded @param {Plan} plan @param {Shot & {bias: number}} shot @param {Vector} size */
  constructor(device, uploaded, plan, shot, size) {
    this.shot = { ...shot, light: lightNow(shot) };
    this.device = device;
    this.uploaded = uploaded;
    this.plan = plan;
    this.size = size;
    this.passes = this.#passes(Object.values(plan.lists).flat(2));
    this.targets = Object.fromEntries(this.passes.flatMap((pass) => pass.targets).map((each) => [each.name, each]));
    this.projection = projectionOf(this.shot, plan, size[0] / size[1]);
  }

  /** A `late` frame is fitted to an earlier one's receivers. With `shadowsAlone`, it runs just what having shadows costs. */
  draw({ late = false, shadowsAlone = false } = {}) {
    const { device, shot, size, plan, projection, uploaded } = this;
    if (!shadowsAlone) for (const drawable of uploaded.drawables) pose(device.gl, drawable, shot.time);
    uploaded.ambient.follow(shot.light);
    device.upload(frameBlocks(shot, size, projection));
    this.windows = [projection.sceneWindow];
    this.#viewers[0] = drawBlock(shot, [clipFromWorld(shot, size[0] / size[1])]);
    if (!shadowsAlone) this.#runAll(plan.lists.camera);
    this.#runAll(plan.lists.receivers);

    if (plan.fitsReceivers) this.windows = fitCascades(projection, this.read("receiver_samples", late), plan, late);
    if (plan.shownCascade !== null) this.windows = this.windows.slice(0, plan.shownCascade + 1).slice(-1);
    const matrices = this.windows.map((window) => DRAWN_FROM_CLIP.multiply(projection.space(window).clipFromWorld));
    this.#viewers[1] = drawBlock(shot, matrices);
    device.upload((this.blocks = viewBlocks(shot, plan.mapSize, this.windows, projection)));
    this.#runAll(plan.lists.shadow);
    if (!shadowsAlone) this.#runAll(plan.lists.finish);
  }

  /** Copies the picture onto the canvas, from this column on. @param {number} left */
  show(left) {
    this.device.show(this.#surfaces("picture")[0], left, this.size);
  }

  /** The first texels of a target of floats. @type {(name: string, late?: boolean, size?: Vector) => Float32Array} */
  read(name, late = false, size = this.#sized(this.targets[name].size)) {
    return this.device.read(this.#surfaces(name)[0], size, `${this.shot.scene.name} ${name} ${size}`, late);
  }

  /** Every program that it may run. */
  get programs() {
    const calls = this.passes.flatMap((pass) => pass.calls);
    return calls.flatMap((call) => (call.scene ? this.#drawn(call).map(({ program }) => program) : call.program));
  }

  /** @param {number[]} numbers */
  #passes(numbers) {
    const own = numbers.flatMap((number) => (this.device.drawBuffers < 6 && bundle.passes[number].parts) || number);
    return own.map((number) => bundle.passes[number]);
  }

  /** The scene's batches that a call draws, each with its program. @param {Call} call */
  #drawn({ program, scene }) {
    return this.uploaded.drawables
      .filter(({ batch }) => batch.isGlass === scene?.glass && (batch.casts || !scene.castersAlone))
      .map((each) => ({ ...each, program: { ...program, defines: { ...program.defines, ...each.batch.defines } } }));
  }

  /** @param {any} value which may stand for a size that follows the picture's */
  #sized(value) {
    return value?.per ? this.size.map((side) => Math.ceil(side / value.per)) : value;
  }

  /** @param {string} name */
  #surfaces(name, view = 0, count = 1) {
    const target = this.targets[name];
    return this.device.surfaces(target, this.#sized(target.size), target.ofEachView ? view : 0, count);
  }

  /** @param {number[][]} groups */
  #runAll(groups) {
    for (const group of groups.map((numbers) => this.#passes(numbers)))
      for (let view = 0; view < (group[0].perView ? this.windows.length : 1); view++)
        for (const pass of group) this.#run(pass, view);
  }

  /** @type {(pass: Pass, view: number) => void} */
  #run({ targets, swapped, clear, calls, uniforms, inputs, ofOneView, leastRadius }, view) {
    const [{ device, shot }, { gl }, size] = [this, this.device, this.#sized(targets[0].size)];
    const values = {
      time: shot.time % constants.WIND_PERIOD,
      target_size: size,
      row_height: size[1],
      target_texel: [1 / size[0], 1 / size[1]],
      ...Object.fromEntries(Object.entries(uniforms).map(([name, value]) => [name, this.#sized(value)])),
      half_bias: shot.bias,
    };
    for (const name of swapped) this.#surfaces(name, view, 2).reverse();
    /** @param {string} sampler */
    const sampled = (sampler) => {
      const name = inputs[sampler] ?? sampler;
      return this.uploaded.ambient.textures[name] ?? this.#surfaces(name, view)[Number(swapped.includes(name))].texture;
    };

    const surfaces = targets.map(({ name }) => this.#surfaces(name, view)[0]);
    const colors = device.aim(targets, surfaces, ofOneView || !view ? clear : null);
    if (this.projection.widestPenumbra / this.windows[view].texel < leastRadius) return;
    device.upload({ AtlasUniforms: ATLAS[view], ...(calls.at(-1)?.scene && this.#viewers[Number(ofOneView)]) });
    const tiles = size.map((/** @type {number} */ side) => Math.ceil(side / constants.MASK_TILE));
    for (const call of calls) {
      // A point is clipped by its centre, so the viewport holds partial tiles whole.
      const [width, height] = call.points === "tiles" ? scaled(tiles, constants.MASK_TILE) : size;
      gl.viewport(0, 0, width, height);
      gl.drawBuffers(call.isCover ? [] : colors);
      gl.depthMask(Boolean(call.writesDepth));
      gl[call.blend ? "enable" : "disable"](gl.BLEND);
      gl.blendEquation(gl[call.blend ?? "FUNC_ADD"]);
      if (!call.scene) {
        const points = call.points === "tiles" ? tiles[0] * tiles[1] : call.points;
        device.use(call.program, values, sampled);
        gl.drawArrays(points ? gl.POINTS : gl.TRIANGLE_STRIP, 0, points || 4);
      }
      for (const { batch, array, textures, program } of this.#drawn(call)) {
        gl[call.scene?.culls && !batch.doubleSided ? "enable" : "disable"](gl.CULL_FACE);
        gl.frontFace(call.scene?.culls && batch.clockwise ? gl.CW : gl.CCW);
        device.use(program, { ...values, ...batch.uniforms }, (name) => textures[name] ?? sampled(name));
        gl.bindVertexArray(array);
        gl.drawElementsInstanced(gl.TRIANGLES, batch.indices[1] / 4, gl.UNSIGNED_INT, 0, batch.count);
      }
    }
  }
}
