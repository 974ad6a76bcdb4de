// Runs a plan's lists of passes, as frame.py and launch.py do on the desktop. WebGL 2 cannot clip a
// triangle to its part of an atlas, so here each view has textures of its own.

import { bundle, constants } from "player/bundle.js";
import { fitCascades } from "player/cascades.js";
import { scaled } from "player/geometry.js";
import { lightNow, projectionOf } from "player/light.js";
import { pose } from "player/scene.js";
import { clipFromWorld, drawBlock, frameBlocks, viewBlocks } from "player/uniforms.js";

/** @import {Batch, Draw, Pass, Plan, Shot, Vector} from "player/bundle.js" */
/** @import {Device} from "player/device.js" */
/** @import {MapWindow} from "player/light.js" */
/** @import {Uploaded} from "player/scene.js" */
/** @import {Blocks} from "player/uniforms.js" */

const ATLAS = Array.from({ length: 8 }, (_, view) => ({ first_view: view, atlas_rows: 1 }));
/** @param {Pass} pass */
const isOfOneView = (pass) => pass.per_view && !pass.additive;
/** @param {Pass} pass @param {Batch} batch */
const programOf = ({ program }, batch) => ({ ...program, defines: { ...program.defines, ...batch.defines } });

export class Frame {
  /** @type {MapWindow[]} */ windows = [];
  /** @type {Blocks} */ blocks = {};
  /** @type {Blocks[]} */ #draws = []; // from the camera, and from the light

  /** @param {Device} device @param {Uploaded} uploaded @param {Plan} plan @param {Shot & {bias: number}} shot @param {Vector} size */
  constructor(device, { drawables, ambient }, plan, shot, size) {
    this.shot = { ...shot, light: lightNow(shot) };
    this.device = device;
    this.drawables = drawables;
    this.ambient = ambient;
    this.plan = plan;
    this.size = size;
    this.passes = Object.values(plan.lists)
      .flat()
      .map((number) => bundle.passes[number]);
    this.projection = projectionOf(this.shot, plan.mapSize, size[0] / size[1]);
    this.projection.widestPenumbra = Math.max(
      this.projection.widestPenumbra,
      plan.filterTexels * this.projection.sceneWindow.texel,
    );
  }

  /** A `late` frame is fitted to an earlier one's receivers. With `shadowsAlone`, it runs just what having shadows costs. */
  draw({ late = false, shadowsAlone = false } = {}) {
    const { device, shot, size } = this;
    if (!shadowsAlone) for (const drawable of this.drawables) pose(device.gl, drawable, shot.time);
    this.ambient.follow(shot.light);
    device.upload(frameBlocks(shot, size, this.projection));
    const camera = clipFromWorld(shot, size[0] / size[1]);
    const { lists, mapSize } = this.plan;
    this.windows = [this.projection.sceneWindow];
    this.#draws = [drawBlock(shot, Array(this.plan.cascades).fill(camera))];
    if (!shadowsAlone) this.#runAll(lists.camera);
    this.#runAll(lists.receivers);
    this.windows = this.#fitted(late);
    this.#draws.push(
      drawBlock(
        shot,
        this.windows.map((window) => this.projection.space(window).clipFromWorld),
      ),
    );
    device.upload((this.blocks = viewBlocks(shot, mapSize, this.windows, this.projection)));
    this.#runAll(lists.shadow);
    if (!shadowsAlone) this.#runAll(lists.finish);
  }

  /** Copies the picture onto the canvas, from this column on. @param {number} left */
  show(left) {
    const gl = this.device.gl;
    const [width, height] = this.size;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, this.#surfaces("picture", 0)[0].framebuffer);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(left, 0, width, height, left, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }

  /** The first texels of a target of floats. @type {(name: string, size: Vector, late?: boolean) => Float32Array} */
  read(name, size, late = false) {
    const gl = this.device.gl;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, this.#surfaces(name, 0)[0].framebuffer);
    return this.device.read(size, `${this.shot.scene.name} ${name} ${size}`, late);
  }

  /** Every program that it may run. */
  get programs() {
    return this.passes
      .flatMap((pass) => this.#parts(pass))
      .flatMap((pass) =>
        pass.draw
          ? [pass.draw.cover ?? [], this.#drawn(pass).map(({ batch }) => programOf(pass, batch))].flat()
          : pass.program,
      );
  }

  /** @param {boolean} late */
  #fitted(late) {
    const { plan, projection } = this;
    let windows = [projection.sceneWindow];
    if (plan.fitsReceivers) {
      const { targets, size } = bundle.passes[plan.lists.receivers[1]];
      windows = fitCascades(projection, this.read(targets[0].name, this.#sized(size), late), plan, late);
    }
    return plan.shownCascade === null ? windows : [windows[Math.min(plan.shownCascade, windows.length - 1)]];
  }

  /** The G-buffer takes two draws on a device with few draw buffers. @type {(pass: Pass) => Pass[]} */
  #parts(pass) {
    if (this.device.drawBuffers >= 6 || pass.targets[0].name !== "gbuffer_albedo") return [pass];
    const [colors, depth] = [pass.targets.slice(0, -1), pass.targets.slice(-1)];
    return [colors.slice(0, 4), colors.slice(4)]
      .filter((some) => some.length)
      .map((some, i) => ({
        ...pass,
        targets: [...some, ...depth],
        program: { ...pass.program, defines: { ...pass.program.defines, PART: i + 1 } },
      }));
  }

  /** @param {Pass} pass */
  #drawn(pass) {
    return this.drawables.filter(
      ({ batch }) => batch.isGlass === pass.draw?.glass && (batch.casts || !isOfOneView(pass)),
    );
  }

  /** Passes that write each view's own texels go view by view, as they may share scratch targets.
   * @param {number[]} numbers */
  #runAll(numbers) {
    /** @type {Pass[][]} */
    const groups = [];
    for (const pass of numbers.flatMap((number) => this.#parts(bundle.passes[number]))) {
      const last = groups.at(-1);
      if (last && isOfOneView(pass) && isOfOneView(last[0])) last.push(pass);
      else groups.push([pass]);
    }
    for (const group of groups)
      for (let view = 0; view < (group[0].per_view ? this.windows.length : 1); view++)
        for (const pass of group) this.#run(pass, view);
  }

  /** @param {any} value which may stand for a size that follows the picture's */
  #sized(value) {
    return value?.per ? this.size.map((side) => Math.ceil(side / value.per)) : value;
  }

  /** @param {string} name @param {number} view */
  #surfaces(name, view, count = 1) {
    for (const pass of this.passes) {
      const target = pass.targets.find((each) => each.name === name);
      if (target)
        return this.device.surfaces(target, this.#sized(pass.size), this.plan.perView.includes(name) ? view : 0, count);
    }
    throw new Error(`No pass writes ${name}.`);
  }

  /** @type {(pass: Pass, view: number) => void} */
  #run(pass, view) {
    const { device } = this;
    const gl = device.gl;
    const size = this.#sized(pass.size);
    const own = Object.entries(pass.uniforms).map(([name, value]) => [name, this.#sized(value)]);
    const clock = { time: this.shot.time % constants.WIND_PERIOD };
    const values = {
      ...clock,
      target_size: size,
      row_height: size[1],
      target_texel: [1 / size[0], 1 / size[1]],
      ...Object.fromEntries(own),
      half_bias: this.shot.bias,
    };
    const swapped = pass.targets.map(({ name }) => name).filter((name) => Object.values(pass.inputs).includes(name));
    for (const name of swapped) this.#surfaces(name, view, 2).reverse();
    /** @param {string} sampler */
    const sampled = (sampler, name = pass.inputs[sampler] ?? sampler) =>
      this.ambient.textures[name] ?? this.#surfaces(name, view)[Number(swapped.includes(name))].texture;

    device.upload({ AtlasUniforms: ATLAS[view], ...(pass.draw && this.#draws[Number(isOfOneView(pass))]) });
    const colors = this.#bindTargets(pass, view);
    const tiles = size.map((/** @type {number} */ side) => Math.ceil(side / constants.MASK_TILE));
    // A point is clipped by its centre, so the viewport holds partial tiles whole.
    const [width, height] = pass.masked ? scaled(tiles, constants.MASK_TILE) : size;
    const cleared = pass.draw?.clear ?? (pass.fill === null ? null : [pass.fill, 0, 0, 0]);
    if (cleared && !(pass.additive && view)) colors.forEach((_, i) => gl.clearBufferfv(gl.COLOR, i, cleared));
    for (const flag of [gl.BLEND, gl.DEPTH_TEST, gl.CULL_FACE]) gl.disable(flag);
    gl.bindVertexArray(null);
    gl.viewport(0, 0, width, height);
    if (!pass.draw) {
      if (pass.additive || pass.splats) this.#blend("sum");
      device.use(pass.program, values, (name) => sampled(name));
      const points = pass.splats || (pass.masked ? tiles[0] * tiles[1] : 0);
      gl.drawArrays(points ? gl.POINTS : gl.TRIANGLE_STRIP, 0, points || 4);
      return;
    }
    gl.depthMask(true);
    gl.clearBufferfv(gl.DEPTH, 0, [1]);
    gl.enable(gl.DEPTH_TEST);
    if (this.projection.widestPenumbra / this.windows[view].texel < pass.draw.least_radius) return;
    if (pass.draw.cover) {
      gl.drawBuffers([]);
      device.use(pass.draw.cover, values, (name) => sampled(name));
      gl.drawArrays(gl.POINTS, 0, tiles[0] * tiles[1]);
      gl.drawBuffers(colors);
      gl.depthMask(false);
      gl.viewport(0, 0, size[0], size[1]);
    }
    this.#drawScene(pass, pass.draw, values, sampled);
  }

  /** @type {(pass: Pass, view: number) => number[]} */
  #bindTargets({ targets }, view) {
    const gl = this.device.gl;
    const surfaces = targets.map(({ name }) => this.#surfaces(name, view)[0]);
    const colors = targets.filter(({ format }) => format !== "DEPTH").map((_, i) => gl.COLOR_ATTACHMENT0 + i);
    if (targets.length === 1) gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, surfaces[0].framebuffer);
    else {
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.device.framebuffer(targets.map(({ format }) => format).join()));
      surfaces.forEach(({ texture }, i) =>
        gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, colors[i] ?? gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0),
      );
    }
    gl.drawBuffers(colors);
    return colors;
  }

  /** @param {string} kind as Blend of passes.py has it */
  #blend(kind) {
    const gl = this.device.gl;
    gl.enable(gl.BLEND);
    gl.blendEquation(kind === "least" ? gl.MIN : gl.FUNC_ADD);
    gl.blendFunc(gl.ONE, gl.ONE);
  }

  /** @type {(pass: Pass, draw: Draw, values: object, sampled: (name: string) => WebGLTexture) => void} */
  #drawScene(pass, draw, values, sampled) {
    const gl = this.device.gl;
    if (draw.blend) this.#blend(draw.blend);
    for (const { batch, array, textures } of this.#drawn(pass)) {
      gl[draw.cull_back_faces && !batch.doubleSided ? "enable" : "disable"](gl.CULL_FACE);
      gl.frontFace(draw.cull_back_faces && batch.clockwise ? gl.CW : gl.CCW);
      this.device.use(
        programOf(pass, batch),
        { ...values, ...batch.uniforms },
        (name) => textures[name] ?? sampled(name),
      );
      gl.bindVertexArray(array);
      gl.drawElementsInstanced(gl.TRIANGLES, batch.indices[1] / 4, gl.UNSIGNED_INT, 0, batch.count);
    }
  }
}
