import { shopTasks } from "./shop.js";

/** @type {Task[]} */
export default [
  ...shopTasks("f7", "Show dialog"),
  { name: "assert-under-popup", at: "f7/overlays", run: ["tap Show popup", "assert Archive all"], fails: "must", shows: "Filters" },
  { name: "popup", at: "f7/overlays", run: ["tap Show popup; tap Apply; tap Close; tap Archive all"], did: ["Apply", "Archive all"] },
  { name: "tap-under-panel", at: "f7/overlays", run: ["tap Show panel", "tap Checkout"], fails: "must", shows: "Drafts" },
  { name: "action-sheet", at: "f7/overlays", run: ["tap Show actions", "tap Duplicate"], did: ["Duplicate"], hides: "Share" },
  { name: "tap-under-spinner", at: "f7/overlays", run: ["tap Sync; tap Archive all"], fails: "may", did: ["Synced", "Archive all"] },
  { name: "prompt", at: "f7/overlays", run: ["tap Show prompt", "fill <TextField> Taxes", "tap OK"], did: ["Create Taxes"] },
  { name: "smart-select", at: "f7/form", run: ["tap Size", "tap Large"], holds: { size: "Large" } },
  { name: "row-under-bar", at: "f7/orders", run: ["!scroll", "assert Order 3"], fails: "must", hides: "Order 3" },
  { name: "own-label", at: "f7/form", run: ["assert Phone; tap Phone; type 5550100"], holds: { phone: "5550100" }, quick: true },
];
