// What `publish` has written into the page. page.py, page_plans.py and page_scene.py fill it.

/**
 * @typedef {number[]} Vector
 * @typedef {[number, number]} Span where some bytes start in the store, and how many they are
 * @typedef {{defines: Record<string, number>, vertex: string, fragment: string}} ProgramSource
 * @typedef {Vector | {per: number}} Size which may follow the picture's
 * @typedef {{name: string, format: string, smooth: boolean, size: Size, ofEachView: boolean}} Target
 * @typedef {{program: ProgramSource, blend?: "FUNC_ADD" | "MIN", points?: number | "tiles", writesDepth?: boolean,
 *   isCover?: boolean, scene?: {glass: boolean, castersAlone: boolean, culls: boolean}}} Call
 * @typedef {{targets: Target[], swapped: string[], clear: Vector | null, calls: Call[],
 *   uniforms: Record<string, any>, inputs: Record<string, string>, perView: boolean, ofOneView: boolean,
 *   leastRadius: number, parts: number[] | null}} Pass
 * @typedef {{lists: Record<"camera" | "receivers" | "shadow" | "finish", number[][]>,
 *   mapSize: number, cascades: number,
 *   fitsReceivers: boolean, shownCascade: number | null, filterTexels: number, widestTexels: number,
 *   steps: number[], settings: Record<string, unknown>}} Plan
 * @typedef {{image: Span, format: "R8" | "RGBA8" | "SRGB8_ALPHA8", repeat: boolean[], smooth: boolean}} Image
 * @typedef {{seconds: number, poses: number, bones: Span, nodes: number[], shapes: Span,
 *   places: Vector[], spins: number[]}} Motion
 * @typedef {{defines: Record<string, number>, uniforms: Record<string, any>, count: number,
 *   textures: Record<string, Image>, indices: Span, vertices: Span, influences: Span | null,
 *   instances: Span, casts: boolean, isGlass: boolean, doubleSided: boolean, clockwise: boolean,
 *   motion: Motion | null}} Batch
 * @typedef {{size: Vector, channels: number, levels: Span[]}} Texels
 * @typedef {{yaws: number, yaw: number, pitches: number[], exposures: number[], shares: Span[],
 *   focus: Vector, textures: Record<string, Texels>}} Baked
 * @typedef {{position: Vector, target: Vector, fov_degrees: number}} Camera
 * @typedef {{kind: string, direction: Vector, angular_diameter_degrees: number, position: Vector,
 *   target: Vector, radius: number, range: number, cone_degrees: number,
 *   turn_degrees_per_second: number}} Light a sun's keys, or a spot's
 * @typedef {{name: string, description: string, technique: string, view: string, split: string,
 *   divider: number, halves: boolean, halfBias: number,
 *   record: {camera: Camera, light: Light[] | Light, time: number, settings: Record<string, unknown>},
 *   techniques: Record<string, {summary: string, floods: boolean, files: string[]}>,
 *   tiers: Record<string, number>, plans: Record<string, Plan>, blocks: Record<string, Span>,
 *   batches: Batch[], ambient: Baked, moves: boolean, hull: Vector[], origin: Vector, sphere: [Vector, number],
 *   levels: Vector, fadeDistance: number, fitDistance: number, edgeTexels: number,
 *   leafThreshold: number}} Scene
 * @typedef {{stride: number, fields: {name: string, offset: number, size: number, bytes: number}[]}} Layout
 * @typedef {{size: number, end: number, members: Record<string, [string, number]>}} Members
 * @typedef {{passes: Pass[], sources: Record<string, string>, scenes: Scene[],
 *   views: string[], mostPasses: number, layouts: Record<"vertices" | "influences" | "instances", Layout>,
 *   blocks: Record<string, Members & {entry: Members}>,
 *   keyword: string, constants: Record<string, number>}} Bundle
 * @typedef {{scene: Scene, camera: Camera, light: Light, time: number}} Shot
 */

/** @param {string} id of the element that holds it, gzipped and in base 64 */
function unpacked(id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** @type {Bundle} */
export const bundle = await unpacked("bundle").json();
export const constants = bundle.constants;
const store = await unpacked("store").arrayBuffer();

/** @param {Span} span */
export const bytesOf = ([start, length]) => new Uint8Array(store, start, length);
/** @param {Span} span */
export const floatsOf = ([start, length]) => new Float32Array(store, start, length / 4);
