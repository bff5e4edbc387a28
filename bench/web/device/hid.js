// Plays the companion's HID events as real touches and keys, each as it arrives.

import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ action: { touch?: { point: Point }, key?: { keycode: number } }, direction: "DOWN" | "UP" }} Press
 * @typedef {{ start: Point, end: Point, delta: number, duration: number }} Swipe
 * @typedef {{ press?: Press, swipe?: Swipe, delay?: { duration: number } }} HidEvent
 */

/** The keys from HID usage 4 on. */
const KEYS = [
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((it) => `Key${it}`),
  ...[..."1234567890"].map((it) => `Digit${it}`),
  ..."Enter Escape Backspace Tab Space Minus Equal BracketLeft BracketRight Backslash Backslash".split(" "),
  ..."Semicolon Quote Backquote Comma Period Slash".split(" "),
];
/** On Linux, Control does what Command does. @type {Record<number, string>} */
const OTHER_KEYS = { 79: "ArrowRight", 80: "ArrowLeft", 81: "ArrowDown", 82: "ArrowUp", 225: "Shift", 227: "Control" };

/** One stream of events. */
export class Gesture {
  /** @type {Point | null} */
  finger = null;
  /** The name that each key that is down was sent under. @type {Map<number, string>} */
  held = new Map();
  /** When the next event is due. Events carry this time, so that a late one does not change a stroke's speed. */
  clock = 0;
  /** A real finger does not wait for the page, so touches are awaited only at the end. @type {Promise<unknown>[]} */
  sent = [];

  /** @param {import("./phone.js").Phone} phone */
  constructor(phone) {
    this.phone = phone;
  }

  /** @param {HidEvent} event @param {number} arrivedAt */
  async play({ press, swipe, delay }, arrivedAt) {
    this.clock = Math.max(this.clock, arrivedAt);
    if (delay) await this.pause(delay.duration);
    else if (swipe) await this.swipe(swipe);
    else if (press?.action.touch) this.touch(press.action.touch.point, press.direction === "DOWN");
    else if (press?.action.key) await this.key(press.action.key.keycode, press.direction === "DOWN");
    else throw new Error("Unrecognized request.event");
  }

  async end() {
    this.clock = Math.max(this.clock, Date.now());
    if (this.finger) this.touch(this.finger, false);
    await Promise.all(this.sent);
  }

  /** @param {number} seconds */
  async pause(seconds) {
    this.clock += seconds * 1000;
    await sleep(Math.max(0, this.clock - Date.now()));
  }

  /** @param {Point} at @param {boolean} isDown */
  touch(at, isDown) {
    if (!isDown && !this.finger) return;
    const type = !isDown ? "touchEnd" : this.finger ? "touchMove" : "touchStart";
    this.finger = isDown ? at : null;
    this.phone.record.input.push({ at: this.clock, type, ...at });
    const touchPoints = isDown ? [{ x: at.x, y: at.y - this.phone.top }] : [];
    const sent = this.phone.cdp.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: this.clock / 1000 });
    this.sent.push(sent.catch((error) => this.phone.record.errors.push(error.message)));
  }

  /** The steps and pauses are those of idb's own swipe. @param {Swipe} swipe */
  async swipe({ start, end, delta, duration }) {
    const steps = Math.max(1, Math.floor(Math.hypot(end.x - start.x, end.y - start.y) / (delta || 10)));
    for (let step = 0; step <= steps + 1; step++) {
      const part = Math.min(1, step / steps);
      this.touch({ x: start.x + (end.x - start.x) * part, y: start.y + (end.y - start.y) * part }, true);
      await this.pause(duration / (steps + 2));
    }
    this.touch(end, false);
  }

  /** @param {number} code @param {boolean} isDown */
  async key(code, isDown) {
    // Command-Down moves the caret to the end of the text.
    const name = this.held.get(code) ?? (code === 81 && this.held.has(227) ? "End" : (KEYS[code - 4] ?? OTHER_KEYS[code]));
    if (!name || (!isDown && !this.held.delete(code))) return;
    if (isDown) this.held.set(code, name);
    this.phone.record.input.push({ at: this.clock, type: isDown ? "keyDown" : "keyUp", name });
    await Promise.all(this.sent);
    await this.phone.page.keyboard[isDown ? "down" : "up"](name);
  }
}
