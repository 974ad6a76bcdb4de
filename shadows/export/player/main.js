// Starts the page.

import { connect, element } from "player/controls.js";
import { Player } from "player/player.js";
import { stateOf } from "player/state.js";

/** @param {string} text */
const say = (text) => void (element("status").textContent = text);
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

function start() {
  const player = new Player(
    /** @type {HTMLCanvasElement} */ (document.querySelector("canvas")),
    stateOf(location.hash),
  );
  connect(player);

  /** @type {(id: string, doing: string, work: () => Promise<void>) => void} */
  const onClick = (id, doing, work) =>
    element(id).addEventListener("click", async () => {
      if (player.isBusy) return;
      player.isBusy = true;
      say(doing);
      await painted();
      await work().then(
        () => say(""),
        (error) => say(error.message),
      );
      player.isBusy = false;
    });
  onClick("save", "Saving at full quality…", async () => {
    const download = `${player.state.scene.name}-${player.state.technique}.png`;
    Object.assign(document.createElement("a"), { href: await player.capture(), download }).click();
  });
  onClick("time", "Timing…", async () => {
    Object.assign(element("times"), { value: await player.timings(say), hidden: false }).select();
  });
  player.canvas.addEventListener("webglcontextlost", () => say("The graphics were interrupted, and are coming back…"));

  let last = performance.now();
  /** @param {number} now */
  async function tick(now) {
    try {
      await player.tick(now, Math.max(now - last, 0) / 1000);
      if (!player.isBusy && !player.device.gl.isContextLost()) say("");
    } catch (error) {
      if (!player.device.gl.isContextLost()) {
        say(/** @type {Error} */ (error).message);
        await new Promise((resolve) => addEventListener("input", resolve, { once: true })); // another choice may work
      }
    }
    last = now;
    requestAnimationFrame(tick);
  }
  painted().then(() => requestAnimationFrame(tick));
  return player;
}

export const started = start();
