// Answers the calls of `xcrun simctl` that the tasks need.

import { APPS, UDID } from "./phone.js";

const DEVICE = {
  udid: UDID,
  name: "iPhone 17",
  state: "Booted",
  isAvailable: true,
  deviceTypeIdentifier: "com.apple.CoreSimulator.SimDeviceType.iPhone-17",
  lastBootedAt: "2026-01-01T00:00:00Z",
};

/** Returns what simctl prints, or throws its error. @param {import("./phone.js").Phone} phone @param {string[]} args */
export function simctl(phone, args) {
  const [, command, , operand = "", detail] = args.filter((it) => !it.startsWith("--"));
  const app = operand.replace(/^web\./, "");
  /** Like the real one, simctl returns before the app has drawn anything. @param {string} app */
  const open = (app) => void phone.open(app).catch((error) => phone.record.errors.push(error.message));

  if (command === "list") return JSON.stringify({ devices: { "com.apple.CoreSimulator.SimRuntime.iOS-26-0": [DEVICE] } });
  if (command === "listapps") {
    const entries = Object.entries(APPS).map(([key, { name }]) =>
      `"web.${key}" = { ApplicationType = User; CFBundleDisplayName = "${name}"; CFBundleIdentifier = "web.${key}"; };`);
    return `{\n${entries.join("\n")}\n}`;
  }
  if (command === "launch") {
    if (!(app in APPS)) throw new Error("An error was encountered (domain=FBSOpenApplicationServiceErrorDomain, code=4)");
    if (app !== phone.app || args.includes("--terminate-running-process")) open(app);
    return `${operand}: ${phone.pid}`;
  }
  if (command === "terminate") {
    if (app !== phone.app) throw new Error("found nothing to terminate");
    open("");
    return "";
  }
  // A page has no permissions.
  if (command === "privacy") return "";
  if (command === "spawn" && operand === "launchctl" && detail === "list") {
    return `PID\tStatus\tLabel\n${phone.app && `${phone.pid}\t0\tUIKitApplication:web.${phone.app}[0001][rb-legacy]`}`;
  }
  throw new Error(`the bench does not play xcrun ${args.join(" ")}`);
}
