// Keeps the canvas drawn: quickly while things move, and at its best once they are still.

import { captureOf } from "player/capture.js";
import { Device } from "player/device.js";
import { Frame } from "player/frame.js";
import { uploadScene } from "player/scene.js";
import { planOf } from "player/state.js";

/** @import {Scene} from "player/bundle.js" */
/** @import {Uploaded} from "player/scene.js" */
/** @import {State} from "player/state.js" */

// The qualities of each kind of device, from that of the finished picture down.
const LADDERS = {
  full: ["full", "half", "draft", "least"],
  lowered: ["lowered", "lowered", "draft", "least"],
  unblended: ["unblended", "unblended", "unblended", "unblended-least"],
};
const LAST = 3; // of their rungs
const WIDEST = 1920; // pixels
const [QUICK_MS, SLOW_MS, SETTLE_MS, POLL_MS] = [20, 50, 300, 50];
const [ROUNDS, ROUND_MS] = [5, 60];

export class Player {
  /** @type {Map<Scene, Promise<Uploaded>>} */ #scenes = new Map();
  /** @type {Frame[]} */ frames = []; // of the last picture: the whole, or its two sides
  shown = ""; // the tier of that picture; empty once the state has changed
  isFinished = false;
  isCompiling = false;
  isBusy = false;
  onDrawn = () => {};
  #isLowered = matchMedia("(pointer: coarse)").matches; // a phone has too little memory
  #fastest = 0; // of the rungs, that has not proved too slow
  #moving = 2;
  #streak = 0; // of quick frames, or of slow ones if it is negative
  #drawn = { at: 0, isTimed: false };

  /** @param {HTMLCanvasElement} canvas @param {State} state */
  constructor(canvas, state) {
    const gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      powerPreference: "high-performance",
    });
    if (!gl)
      throw new Error(
        "This browser has no WebGL 2, which the demo needs. Try another, or turn on its graphics acceleration.",
      );
    this.canvas = canvas;
    this.state = state;
    this.device = new Device(gl);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.device = new Device(gl);
      this.#scenes.clear();
      this.#isLowered = true; // it may have run out of memory
      this.shown = "";
    });
  }

  /** Call it for each animation frame. @param {number} now @param {number} seconds since the last */
  async tick(now, seconds) {
    const { state } = this;
    if (this.isBusy || this.device.gl.isContextLost()) return;
    if (this.#drawn.isTimed) this.#adapt(now - this.#drawn.at);
    this.#drawn.isTimed = false;
    if (state.playing && state.scene.moves) [state.time, this.shown] = [state.time + Math.min(seconds, 0.25), ""];
    if (!this.shown) {
      const programs = this.device.programCount;
      await this.#draw(this.#tier(this.#moving), { late: true });
      this.#drawn = { at: now, isTimed: programs === this.device.programCount }; // compiling is not drawing
    } else if (!this.isFinished && now > this.#drawn.at + SETTLE_MS) await this.#draw(this.#tier(0));
  }

  /** The finished picture, as a PNG data URL that is a capture. */
  async capture() {
    const tier = this.#tier(0);
    return this.#draw(tier, { then: () => captureOf(this.canvas, this.state, tier) });
  }

  /** A table in Markdown of what each technique's maps and shadow take. @param {(doing: string) => void} say */
  async timings(say) {
    const [state, tier] = [{ ...this.state, view: "visibility" }, this.#tier(0)];
    const [uploaded, size] = [await this.#uploaded(), this.#size(tier)];
    /** @type {Record<string, number>} */
    const times = {};
    for (const technique of Object.keys(state.scene.techniques)) {
      say(`Timing ${technique}…`);
      const frame = new Frame(this.device, uploaded, planOf(state, technique, tier), state, size);
      this.device.begin(state.scene);
      frame.draw();
      const rounds = [];
      while (rounds.length < ROUNDS) {
        await new Promise((resolve) => setTimeout(resolve));
        rounds.push(meanMs(frame));
      }
      times[technique] = rounds.sort((a, b) => a - b)[ROUNDS >> 1];
    }
    const { mapSize, steps } = planOf(state, "jfa", tier);
    return [
      `${state.scene.name} at ${size.join("×")}, with maps of ${mapSize}² and ${steps.length} passes, on ${this.device.name}.`,
      `Maps and shadow, by the clock, as the median of ${ROUNDS} rounds.\n`,
      "| technique | ms | × pcss |\n|---|--:|--:|",
      ...Object.entries(times).map(([name, ms]) => `| ${name} | ${ms.toFixed(2)} | ${(ms / times.pcss).toFixed(2)} |`),
    ].join("\n");
  }

  /** @param {number} place */
  #tier(place) {
    return LADDERS[!this.device.blends ? "unblended" : this.#isLowered ? "lowered" : "full"][place];
  }

  /** @param {number} ms that the last moving frame took */
  #adapt(ms) {
    const slowness = Math.floor(ms / SLOW_MS);
    this.#streak = slowness ? Math.min(this.#streak, 0) - slowness : ms < QUICK_MS ? Math.max(this.#streak, 0) + 1 : 0;
    if (this.#streak <= -5) this.#moving = this.#fastest = Math.min(this.#moving + 1, LAST);
    else if (this.#streak >= 12) this.#moving = Math.max(this.#moving - 1, this.#fastest);
    else return;
    this.#streak = 0;
    this.#isLowered ||= this.#fastest === LAST;
  }

  /** @param {string} tier */
  #size(tier) {
    const { clientWidth, clientHeight } = this.canvas;
    const scale = Math.min(devicePixelRatio, 2, WIDEST / clientWidth);
    const whole = this.state.size ?? [clientWidth * scale, clientHeight * scale];
    return whole.map((side) => Math.max(Math.round(side * this.state.scene.tiers[tier]), 1));
  }

  #uploaded(scene = this.state.scene) {
    const uploaded = this.#scenes.get(scene) ?? uploadScene(this.device, scene);
    this.#scenes.set(scene, uploaded);
    return uploaded;
  }

  /** `then` is called while the canvas still holds the picture.
   * @param {string} tier @param {{late?: boolean, then?: () => string}} how @returns {Promise<string>} */
  async #draw(tier, { late = false, then = () => "" } = {}) {
    const scene = this.state.scene;
    const uploaded = await this.#uploaded();
    const { device, state } = this;
    if (scene !== state.scene) return this.#draw(tier, { late, then });
    /** @param {State} state @param {string} technique */
    const frameOf = (state, technique) =>
      new Frame(device, uploaded, planOf(state, technique, tier, this.#tier(0)), state, this.#size(tier));
    const frames = [state.technique, state.split].filter(Boolean).map((technique) => frameOf(state, technique));
    // The sweep takes some drivers seconds to link. Hard shadows stand in meanwhile.
    if (device.parallel && !this.frames.length) {
      const plain = frameOf({ ...state, view: "shaded" }, "hard");
      if (device.areReady(plain.programs)) this.#show([plain], false);
    }
    this.isCompiling = !device.areReady(frames.flatMap((frame) => frame.programs));
    if (this.isCompiling) {
      this.onDrawn();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      return this.#draw(tier, { late, then });
    }
    this.#show(frames, late);
    [this.shown, this.isFinished] = [tier, !late];
    this.onDrawn();
    return then();
  }

  /** @param {Frame[]} frames @param {boolean} late */
  #show(frames, late) {
    const { canvas, state } = this;
    const [width, height] = frames[0].size;
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    this.device.begin(state.scene);
    frames.forEach((frame, side) => {
      frame.draw({ late });
      frame.show(side * Math.round(state.divider * width));
    });
    this.frames = frames;
  }
}

/** Draws the frame's shadows for a while, and waits for the GPU before and after. @param {Frame} frame */
function meanMs(frame) {
  frame.read("visibility", false, [1, 1]);
  const start = performance.now();
  let count = 0;
  for (; !count || performance.now() < start + ROUND_MS; count++) frame.draw({ shadowsAlone: true });
  frame.read("visibility", false, [1, 1]);
  return (performance.now() - start) / count;
}
