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
  { name: "stepper", at: "f7/controls", run: ["set Guests 5"], holds: { guests: "5" }, on: ["Increase"] },
  { name: "slider", at: "f7/controls", run: ["set Zoom 15"], holds: { zoom: "15" } },
  { name: "radio", at: "f7/form", run: ["set Express on"], holds: { shipping: "Express" } },
  { name: "fixed-prefix", at: "f7/controls", run: ["fill Mobile 2025550143"], holds: { mobile: "+1 2025550143" } },
  { name: "beside-a-map", at: "f7/controls", run: ["scroll --to Book; tap Book"], did: ["Book"], quick: true },
  { name: "popover-dismissed", at: "f7/form", run: ["tap Size", "alert dismiss"], holds: { size: "Small" }, hides: "Large", backdrop: true },
  { name: "sheet-dismissed", at: "f7/overlays", run: ["tap Show sheet", "alert dismiss"], hides: "Contact 1", backdrop: true },
  { name: "panel-dismissed", at: "f7/overlays", run: ["tap Show panel", "alert dismiss"], hides: "Drafts", backdrop: true },
  { name: "row-under-bar", at: "f7/orders", run: ["!scroll", "assert Order 3"], fails: "must", hides: "Order 3" },
  { name: "own-label", at: "f7/form", run: ["assert Phone; tap Phone; type 5550100"], holds: { phone: "5550100" }, quick: true },
];
