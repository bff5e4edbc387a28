// Whether the page is moving: as the companion's quiet signal would say, and in truth.

import { allRoots } from "./dom.js";
import { buildTree } from "./tree.js";

const POLL_MS = 25;
/** Counting frames as well as time keeps a page that was starved of the processor from passing for a still one. */
const REST = { ms: 250, looks: 5, giveUpMs: 15_000 };

const isAnimating = () =>
  allRoots().some((root) =>
    root.getAnimations().some((it) => it.playState === "running" && it.effect?.getComputedTiming().endTime !== Infinity),
  );

/** Like the real signal, this is blind to scrolling and to what a script moves frame by frame. */
export const isBusy = () => document.readyState !== "complete" || isAnimating();

/** Waits until nothing is animated and the tree has stopped changing. */
export async function rest() {
  const began = performance.now();
  for (let last = "", since = began, looks = 0; looks < REST.looks || performance.now() - since < REST.ms; looks++) {
    await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), POLL_MS));
    const now = JSON.stringify(buildTree().root);
    if (now !== last || isAnimating()) [last, since, looks] = [now, performance.now(), 0];
    if (performance.now() - began > REST.giveUpMs) throw new Error("the page never came to rest");
  }
}
