// Programs, uniform blocks and targets on WebGL 2.

import { bundle, bytesOf } from "player/bundle.js";

/** @import {ProgramSource, Scene, Target, Vector} from "player/bundle.js" */
/** @import {Blocks} from "player/uniforms.js" */
/** @typedef {{handle: WebGLProgram, uniforms: [string, (value: any) => void][], samplers: string[]}} Program */
/** @typedef {{texture: WebGLTexture, framebuffer: WebGLFramebuffer, used: number}} Surface */

const GL = globalThis.WebGL2RenderingContext ?? {};
/** @type {Record<string, number>} */
const FORMATS = {
  COLOR: GL.RGBA8,
  SINGLE: GL.R32F,
  VECTOR2: GL.RG32F,
  VECTOR4: GL.RGBA32F,
  HALFVECTOR4: GL.RGBA16F,
  DEPTH: GL.DEPTH_COMPONENT24,
};
const SETTERS = Object.entries({ FLOAT: "f", INT: "i", BOOL: "i", UNSIGNED_INT: "ui" }).flatMap(([type, letter]) =>
  [1, 2, 3, 4].map((n) => [Reflect.get(GL, n > 1 ? `${type}_VEC${n}` : type), `uniform${n}${letter}v`]),
);
const BLOCKS = Object.keys(bundle.blocks);
export const ATTRIBUTES = Object.values(bundle.layouts).flatMap((layout) => layout.fields.map((field) => field.name));

export class Device {
  /** @type {Map<string, Program>} */ #programs = new Map();
  /** @type {Map<string, WebGLProgram>} */ #linking = new Map();
  /** @type {{key: unknown, texels: Float32Array<ArrayBuffer>, buffer: WebGLBuffer, fence: WebGLSync | null} | null} */ #late =
    null;
  /** @type {Map<string, Surface[]>} */ #targets = new Map();
  /** @type {Record<string, {data: Float32Array, buffer: WebGLBuffer, held?: object}>} */ #blocks = {};
  /** @type {Record<string, WebGLFramebuffer>} */ #framebuffers = {};
  #picture = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    if (!gl.getExtension("EXT_color_buffer_float"))
      throw new Error("This browser's WebGL 2 cannot draw to floats, which the demo needs.");
    this.blends = Boolean(gl.getExtension("EXT_float_blend"));
    this.filters = Boolean(gl.getExtension("OES_texture_float_linear"));
    this.anisotropy = gl.getExtension("EXT_texture_filter_anisotropic");
    this.parallel = gl.getExtension("KHR_parallel_shader_compile");
    this.drawBuffers = Number(gl.getParameter(gl.MAX_DRAW_BUFFERS));
    const about = gl.getExtension("WEBGL_debug_renderer_info");
    this.name = String(gl.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE);
    BLOCKS.forEach((name, binding) => {
      this.#blocks[name] = { data: new Float32Array(bundle.blocks[name].size / 4), buffer: gl.createBuffer() };
      gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, this.#blocks[name].buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, this.#blocks[name].data, gl.DYNAMIC_DRAW);
    });
  }

  get programCount() {
    return this.#programs.size;
  }

  /** Starts a picture. Targets that the last one did not use are freed. @param {Scene} scene */
  begin(scene) {
    for (const [name, span] of Object.entries(scene.blocks))
      new Uint8Array(this.#blocks[name].data.buffer).set(bytesOf(span));
    this.#picture++;
    this.free(this.#picture - 1);
  }

  /** @param {number} [before] only those last used before this picture */
  free(before = Infinity) {
    for (const [key, surfaces] of this.#targets) {
      if (surfaces.some((surface) => surface.used >= before)) continue;
      for (const { texture, framebuffer } of surfaces) {
        this.gl.deleteTexture(texture);
        this.gl.deleteFramebuffer(framebuffer);
      }
      this.#targets.delete(key);
    }
  }

  /** @param {Blocks} blocks */
  upload(blocks) {
    const gl = this.gl;
    for (const [name, values] of Object.entries(blocks)) {
      const block = this.#blocks[name];
      if (block.held === values) continue;
      block.held = values;
      const { members, end, entry } = bundle.blocks[name];
      const { each = [], ...shared } = values;
      write(block.data, members, 0, shared);
      each.forEach((/** @type {object} */ own, view = 0) =>
        write(block.data, entry.members, end + view * entry.size, own),
      );
      gl.bindBuffer(gl.UNIFORM_BUFFER, block.buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, block.data, gl.DYNAMIC_DRAW); // new storage, as a draw may still read the old
    }
  }

  /** A target's contents, and its spare if it ping-pongs.
   * @type {(target: Target, size: Vector, view: number, count?: number) => Surface[]} */
  surfaces(target, size, view, count = 1) {
    const key = [target.name, target.format, size, view].join();
    const surfaces = this.#targets.get(key) ?? [];
    this.#targets.set(key, surfaces);
    while (surfaces.length < count) surfaces.push(this.#surface(target, size));
    surfaces[0].used = this.#picture;
    return surfaces;
  }

  /** @type {(target: Target, size: Vector) => Surface} */
  #surface({ format, smooth }, [width, height]) {
    const gl = this.gl;
    const filter = smooth && (this.filters || format === "COLOR" || format === "HALFVECTOR4") ? gl.LINEAR : gl.NEAREST;
    const texture = this.texture(FORMATS[format], width, height, filter);
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(
      gl.READ_FRAMEBUFFER,
      format === "DEPTH" ? gl.DEPTH_ATTACHMENT : gl.COLOR_ATTACHMENT0,
      gl.TEXTURE_2D,
      texture,
      0,
    );
    return { texture, framebuffer, used: 0 };
  }

  /** Binds the targets and clears them, and gives their colour attachments.
   * @type {(targets: Target[], surfaces: Surface[], clear: Vector | null) => number[]} */
  aim(targets, surfaces, clear) {
    const [gl, formats] = [this.gl, targets.map(({ format }) => format)];
    const colors = formats.filter((format) => format !== "DEPTH").map((_, i) => gl.COLOR_ATTACHMENT0 + i);
    if (targets.length === 1) gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, surfaces[0].framebuffer);
    else {
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, (this.#framebuffers[`${formats}`] ??= gl.createFramebuffer()));
      surfaces.forEach(({ texture }, i) =>
        gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, colors[i] ?? gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0),
      );
    }
    gl.drawBuffers(colors);
    gl.depthMask(true);
    gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(null);
    if (clear) colors.forEach((_, i) => gl.clearBufferfv(gl.COLOR, i, clear));
    if (formats.includes("DEPTH")) gl.clearBufferfv(gl.DEPTH, 0, [1]);
    return colors;
  }

  /** Copies it onto the canvas, from this column on. @type {(surface: Surface, left: number, size: Vector) => void} */
  show({ framebuffer }, left, [width, height]) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(left, 0, width, height, left, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }

  /** A new texture, which is left bound.
   * @type {(format: number, width: number, height: number, filter: number, levels?: number, repeat?: boolean[]) => WebGLTexture} */
  texture(format, width, height, filter, levels = 1, repeat = [false, false]) {
    const gl = this.gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, levels, format, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, levels > 1 ? gl.LINEAR_MIPMAP_LINEAR : filter);
    [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, i) =>
      gl.texParameteri(gl.TEXTURE_2D, axis, repeat[i] ? gl.REPEAT : gl.CLAMP_TO_EDGE),
    );
    return texture;
  }

  /** @type {(source: ProgramSource, values: Record<string, any>, sampled: (name: string) => WebGLTexture) => void} */
  use(source, values, sampled) {
    const gl = this.gl;
    const key = JSON.stringify(source);
    const program = this.#programs.get(key) ?? this.#link(source);
    this.#programs.set(key, program);
    gl.useProgram(program.handle);
    for (const [name, set] of program.uniforms) set(values[name]);
    program.samplers.map(sampled).forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
  }

  /** Starts to build them, and tells whether they can now be used with no wait. @param {ProgramSource[]} sources */
  areReady(sources) {
    const { gl, parallel } = this;
    const waiting = sources.filter((source) => !this.#programs.has(JSON.stringify(source)));
    const handles = waiting.map((source) => this.#started(source));
    return (
      !parallel ||
      gl.isContextLost() ||
      handles.every((handle) => gl.getProgramParameter(handle, parallel.COMPLETION_STATUS_KHR))
    );
  }

  /** Its first texels. If `late`, they are the last that have arrived
   * under this key, so nothing waits for the GPU.
   * @type {(surface: Surface, size: Vector, key: unknown, late: boolean) => Float32Array} */
  read({ framebuffer }, [width, height], key, late) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
    const held = this.#late;
    if (!late || !held || held.key !== key) {
      const texels = new Float32Array(4 * width * height);
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, texels);
      gl.deleteSync(held?.fence ?? null);
      this.#late = { key, texels, buffer: held?.buffer ?? gl.createBuffer(), fence: null };
      return texels;
    }
    if (held.fence && gl.getSyncParameter(held.fence, gl.SYNC_STATUS) !== gl.SIGNALED) return held.texels;
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, held.buffer);
    if (held.fence) gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, held.texels);
    gl.deleteSync(held.fence);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, held.texels.byteLength, gl.STREAM_READ);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, 0);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    held.fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    return held.texels;
  }

  /** @type {(source: ProgramSource) => WebGLProgram} */
  #started(source) {
    const [gl, { defines, vertex, fragment }, key] = [this.gl, source, JSON.stringify(source)];
    const started = this.#linking.get(key);
    if (started) return started;
    const header = Object.entries(defines).map(([name, value]) => `#define ${name} ${Number(value)}`);
    const handle = gl.createProgram();
    [vertex, fragment].forEach((number, stage) => {
      const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      if (!shader) return;
      gl.shaderSource(shader, ["#version 300 es", ...header, bundle.sources[number]].join("\n"));
      gl.compileShader(shader);
      gl.attachShader(handle, shader);
    });
    [...ATTRIBUTES, "in_view"].forEach((name, location) => gl.bindAttribLocation(handle, location, name));
    gl.linkProgram(handle);
    this.#linking.set(key, handle);
    return handle;
  }

  /** @type {(source: ProgramSource) => Program} */
  #link(source) {
    const [gl, handle] = [this.gl, this.#started(source)];
    if (!gl.getProgramParameter(handle, gl.LINK_STATUS)) {
      const log =
        (gl.getAttachedShaders(handle) ?? []).map((shader) => gl.getShaderInfoLog(shader)).join("") ||
        gl.getProgramInfoLog(handle);
      throw new Error(`This browser refuses a shader: ${log}`);
    }
    gl.useProgram(handle);
    BLOCKS.forEach((name, binding) => {
      const index = gl.getUniformBlockIndex(handle, name);
      if (index !== gl.INVALID_INDEX) gl.uniformBlockBinding(handle, index, binding);
    });
    /** @type {Program} */
    const program = { handle, uniforms: [], samplers: [] };
    for (let i = 0; i < gl.getProgramParameter(handle, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(handle, i));
      const location = gl.getUniformLocation(handle, name);
      const setter = Reflect.get(gl, SETTERS.find(([each]) => each === type)?.[1]);
      if (type === gl.SAMPLER_2D) gl.uniform1i(location, program.samplers.push(name) - 1);
      else if (location)
        program.uniforms.push([name, (value) => setter.call(gl, location, [value ?? 0].flat().map(Number))]);
    }
    return program;
  }
}

/** @type {(data: Float32Array, members: Record<string, [string, number]>, start: number, values: object) => void} */
function write(data, members, start, values) {
  for (const [member, value] of Object.entries(values)) {
    const [kind, offset] = members[member];
    const numbers =
      value instanceof DOMMatrix ? value.toFloat32Array().slice(0, kind === "mat3" ? 12 : 16) : [value].flat();
    (kind === "bool" ? new Uint32Array(data.buffer) : data).set(numbers, (start + offset) / 4);
  }
}
