// A scene's batches on the GPU, posed for one moment.

import { Ambient } from "player/ambient.js";
import { bundle, bytesOf, floatsOf } from "player/bundle.js";
import { ATTRIBUTES } from "player/device.js";

/** @import {Batch, Image, Motion, Scene} from "player/bundle.js" */
/** @import {Device} from "player/device.js" */
/** @typedef {{batch: Batch, array: WebGLVertexArrayObject, instances: WebGLBuffer, textures: Record<string, WebGLTexture>}} Drawable */
/** @typedef {{drawables: Drawable[], ambient: Ambient}} Uploaded */

/** @type {(device: Device, scene: Scene) => Promise<Uploaded>} */
export async function uploadScene(device, scene) {
  /** @type {Map<string, WebGLTexture>} */
  const uploaded = new Map();
  const drawables = [];
  for (const batch of scene.batches) {
    const drawable = uploadBatch(device, batch);
    for (const [sampler, image] of Object.entries(batch.textures)) {
      const key = JSON.stringify(image);
      drawable.textures[sampler] = uploaded.get(key) ?? (await uploadImage(device, image));
      uploaded.set(key, drawable.textures[sampler]);
    }
    drawables.push(drawable);
  }
  return { drawables, ambient: new Ambient(device, scene) };
}

/** @type {(device: Device, batch: Batch) => Drawable} */
function uploadBatch(device, batch) {
  const gl = device.gl;
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, bytesOf(batch.indices), gl.STATIC_DRAW);
  for (const kind of /** @type {const} */ (["vertices", "influences", "instances"])) {
    const span = batch[kind];
    if (!span) continue;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, bytesOf(span), gl.STATIC_DRAW);
    for (const { name, offset, size, bytes } of bundle.layouts[kind].fields) {
      const location = ATTRIBUTES.indexOf(name);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(
        location,
        size,
        bytes === 2 ? gl.HALF_FLOAT : gl.FLOAT,
        false,
        bundle.layouts[kind].stride,
        offset,
      );
      gl.vertexAttribDivisor(location, Number(kind === "instances"));
    }
  }
  gl.bindVertexArray(null);
  /** @type {Drawable} */
  const drawable = { batch, array, instances: gl.getParameter(gl.ARRAY_BUFFER_BINDING), textures: {} };
  if (batch.motion && batch.defines.SKINNED) {
    drawable.textures.joint_palette = device.texture(gl.RGBA32F, 4, bonesAt(batch.motion, 0).length / 16, gl.NEAREST);
  }
  return drawable;
}

/** @type {(device: Device, image: Image) => Promise<WebGLTexture>} */
async function uploadImage(device, { image, format, repeat, smooth }) {
  const gl = device.gl;
  const bitmap = await createImageBitmap(new Blob([bytesOf(image)]), {
    premultiplyAlpha: "none",
    colorSpaceConversion: "none",
  });
  const { width, height } = bitmap;
  const levels = format === "R8" ? 1 : 32 - Math.clz32(Math.max(width, height));
  const texture = device.texture(gl[format], width, height, smooth ? gl.LINEAR : gl.NEAREST, levels, repeat);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, format === "R8" ? gl.RED : gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  if (levels > 1) gl.generateMipmap(gl.TEXTURE_2D);
  if (levels > 1 && smooth && device.anisotropy)
    gl.texParameterf(gl.TEXTURE_2D, device.anisotropy.TEXTURE_MAX_ANISOTROPY_EXT, 8);
  return texture;
}

/** The matrices of a skin's joints or of a mesh's nodes, between two baked poses.
 * @type {(motion: Motion, time: number) => Float32Array} */
function bonesAt({ bones, poses, seconds }, time) {
  const baked = floatsOf(bones);
  const length = baked.length / poses;
  const place = seconds ? (time / seconds - Math.floor(time / seconds)) * (poses - 1) : 0;
  const [first, next] = [Math.floor(place) * length, Math.ceil(place) * length];
  return baked.subarray(first, first + length).map((x, i) => x + (place % 1) * (baked[next + i] - x));
}

/** @type {(gl: WebGL2RenderingContext, drawable: Drawable, time: number) => void} */
export function pose(gl, { batch, instances, textures }, time) {
  if (!batch.motion) return;
  const { nodes, places, spins } = batch.motion;
  const [bones, shapes, records] = [
    bonesAt(batch.motion, time),
    floatsOf(batch.motion.shapes),
    floatsOf(batch.instances).slice(),
  ];
  /** @type {(matrices: Float32Array, number: number) => DOMMatrix} */
  const matrix = (matrices, number) => DOMMatrix.fromFloat32Array(matrices.slice(16 * number, 16 * number + 16));
  for (let i = 0; i < batch.count; i++) {
    const placed = new DOMMatrix()
      .translate(...places[i])
      .rotate(0, (spins[i] * time * 180) / Math.PI, 0)
      .multiply(matrix(shapes, i));
    const columns = (batch.defines.SKINNED ? placed : placed.multiply(matrix(bones, nodes[i]))).toFloat64Array();
    const record = records.subarray((i * records.length) / batch.count, ((i + 1) * records.length) / batch.count);
    for (let n = 0; n < 12; n++) record[n] = columns[4 * (n % 4) + (n >> 2)];
    record[record.length - 1] = columns[13] - places[i][1]; // the mesh's height, for the wind
  }
  gl.bindBuffer(gl.ARRAY_BUFFER, instances);
  gl.bufferData(gl.ARRAY_BUFFER, records, gl.DYNAMIC_DRAW);
  if (batch.defines.SKINNED) {
    gl.bindTexture(gl.TEXTURE_2D, textures.joint_palette);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 4, bones.length / 16, gl.RGBA, gl.FLOAT, bones);
  }
}
