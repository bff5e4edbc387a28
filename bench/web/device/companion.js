// Serves idb_companion's gRPC protocol from the phone.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Gesture } from "./hid.js";
import { SCREEN, UDID } from "./phone.js";

/** @typedef {import("./phone.js").Phone} Phone */
/** @typedef {import("./hid.js").Point} Point */

const PROTO = fileURLToPath(new URL("../../../proto/idb.proto", import.meta.url));
const TREE_READ_MS = 30;
const POINT_READ_MS = 10;
const POLL_MS = 25;
/** A page that leaves a question unanswered this long is busy, so one that is starved of the processor is never called quiet. */
const UNANSWERED_MS = 60;

/** @param {string} details */
const invalid = (details) => Object.assign(new Error(details), { code: grpc.status.INVALID_ARGUMENT });

/** @param {(call: any) => Promise<object> | object} answer @returns {grpc.handleUnaryCall<object, object>} */
const replying = (answer) => (call, reply) =>
  (async () => answer(call))().then(
    (it) => reply(null, it),
    (error) => reply({ code: error.code ?? grpc.status.INTERNAL, details: error.message }),
  );

/** The page is read part-way, so an answer is a little old when it arrives. @template T @param {number} ms @param {() => Promise<T>} read */
async function taking(ms, read) {
  const [result] = await Promise.all([sleep(ms / 3).then(read), sleep(ms)]);
  return result;
}

/** @param {Phone} phone @param {{ point: Point | null, backend: string }} request */
async function read(phone, { point, backend }) {
  const { pid } = phone;
  if (point) {
    const { label, value, identifier, type, frame, traits, placeholder } =
      await taking(POINT_READ_MS, () => phone.readPoint(point.x, point.y));
    // The host-side reader has its own names for types, and it alone knows placeholders.
    const hostSide = { type: traits.includes("WebContent") ? "Group" : type, placeholder, enabled: !traits.includes("NotEnabled") };
    const found = { AXLabel: label, AXValue: value, AXUniqueId: identifier, type, frame, traits, pid };
    return { ...found, ...(backend === "AX" && hostSide) };
  }
  /** @param {TreeNode} node @returns {object} */
  const reported = (node) => ({ ...node, placeholder: undefined, pid, children: node.children.map(reported) });
  return {
    elements: [reported(await taking(TREE_READ_MS, () => phone.read()))],
    modal: null,
    truncated: false,
    backend: "axbridge-exclusive",
    screen: { width: SCREEN.width, height: SCREEN.height, coordinate_space: "screen" },
    target: { kind: "frontmost", pid: null },
  };
}

/** @param {Phone} phone @param {{ point?: Point, tap?: object, set_value?: { value: string } }} request */
async function act(phone, { point, tap, set_value }) {
  if (!point || !(tap || set_value)) throw invalid("an action needs a target and a kind");
  const action = { ...point, value: set_value?.value };
  phone.record.input.push({ at: Date.now(), type: tap ? "press" : "setValue", ...action });
  const isDone = await phone.page.evaluate(
    ({ x, y, value }) => (value === undefined ? window.probe.press(x, y) : window.probe.setValue(x, y, value)),
    action,
  );
  if (!isDone) throw new Error(tap ? "the element does not support pressing" : "the value is not settable; nothing was written");
  return {};
}

/** @param {Phone} phone @param {grpc.ServerReadableStream<import("./hid.js").HidEvent, object>} call */
async function play(phone, call) {
  const gesture = new Gesture(phone);
  let played = Promise.resolve();
  call.on("data", (event) => {
    const arrivedAt = Date.now();
    played = played.then(() => gesture.play(event, arrivedAt));
    // The failure is reported when the stream ends.
    played.catch(() => {});
  });
  await new Promise((resolve) => call.on("end", resolve).on("cancelled", resolve));
  await played.finally(() => gesture.end());
  return {};
}

/** @param {Phone} phone @param {grpc.ServerWritableStream<{ quiet_window_ms?: number }, object>} call */
async function followActivity(phone, call) {
  for (let { pid } = phone, reported = "", busyAt = Date.now(); !call.cancelled; await sleep(POLL_MS)) {
    if (pid !== phone.pid) {
      [pid, reported] = [phone.pid, ""];
      call.write({ pid, target_changed: {} });
    }
    const isBusy = await Promise.race([phone.isBusy(), sleep(UNANSWERED_MS, true)]);
    if (isBusy) busyAt = Date.now();
    const state = isBusy ? "BUSY" : Date.now() - busyAt < (call.request.quiet_window_ms ?? 250) ? "SETTLING" : "QUIET";
    if (state !== reported) call.write({ pid, state: { state: (reported = state) } });
  }
}

/** @param {Phone} phone @param {string} socket */
export async function serveCompanion(phone, socket) {
  const definition = loadSync(PROTO, { keepCase: true, enums: String, longs: Number, defaults: true });
  const { width, height } = SCREEN;
  const companion = { udid: UDID, is_local: true };
  const screen_dimensions = { width, height, density: 1, width_points: width, height_points: height };
  const target_description = { udid: UDID, state: "Booted", screen_dimensions, displays: [{ active: true }] };
  const calls = {
    connect: replying(() => ({ companion })),
    describe: replying(() => ({ target_description, companion })),
    get_orientation: replying(() => ({ orientation: "PORTRAIT" })),
    screenshot: replying(async () => ({ image_data: await phone.page.screenshot() })),
    accessibility_info: replying(async ({ request }) => ({
      json: JSON.stringify(await read(phone, request)),
    })),
    accessibility_action: replying(({ request }) => act(phone, request)),
    accessibility_quiescence: followActivity.bind(null, phone),
    hid: replying(play.bind(null, phone)),
  };
  const server = new grpc.Server();
  server.addService(/** @type {grpc.ServiceDefinition} */ (definition["idb.CompanionService"]), calls);
  await new Promise((resolve, reject) =>
    server.bindAsync(`unix:${socket}`, grpc.ServerCredentials.createInsecure(), (error) => (error ? reject(error) : resolve(null))),
  );
  return server;
}
