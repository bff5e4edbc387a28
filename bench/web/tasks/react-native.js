import { shopTasks } from "./shop.js";

/** @type {Task[]} */
export default [
  ...shopTasks("rn", "Show dialog"),
  { name: "menu", at: "rn/overlays", run: ["tap Show menu", "tap Move"], did: ["Move"], hides: "Rename" },
  { name: "tap-under-menu", at: "rn/overlays", run: ["tap Show menu", "tap Checkout"], fails: "must", shows: "Rename" },
  { name: "menu-dismissed", at: "rn/overlays", run: ["tap Show menu", "alert dismiss"], hides: "Rename", on: ["Close menu"] },
  { name: "sheet-dismissed", at: "rn/overlays", run: ["tap Show sheet", "alert dismiss"], did: ["Dismiss"], hides: "Contact 1", backdrop: true },
  { name: "backdrop-tapped", at: "rn/overlays", run: ["tap Show dialog", "tap Close modal"], hides: "Discard draft?" },
  { name: "radio", at: "rn/form", run: ["set Express on"], holds: { shipping: "Express" } },
  { name: "code-boxes", at: "rn/form", run: ['fill "Digit 1" 4821'], holds: { code: "4821" }, on: ["Digit"] },
  { name: "own-label", at: "rn/form", run: ["assert Phone; tap Phone; type 5550100"], holds: { phone: "5550100" } },
  { name: "switch", at: "rn/form", run: ["set Newsletter on", "assert Newsletter --value on"], holds: { newsletter: true }, quick: true },
  { name: "disabled-button", at: "rn/form", run: ["tap Submit"], fails: "must" },
  { name: "other-tab", at: "rn/tabs", run: ["tap Support", "assert Order 3"], fails: "must", shows: "Returns" },
  { name: "row-under-tabs", at: "rn/tabs", run: ["scroll --to Order 16; tap Order 16"], did: ["Order 16"] },
];
