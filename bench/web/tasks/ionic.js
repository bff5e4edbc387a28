import { shopTasks } from "./shop.js";

/** @type {Task[]} */
export default [
  ...shopTasks("ionic", "Show alert"),
  { name: "alert-accept", at: "ionic/overlays", run: ["tap Show alert", "alert accept"], did: ["OK"], on: ["OK"] },
  { name: "action-sheet", at: "ionic/overlays", run: ["tap Show actions", "tap Duplicate"], did: ["Duplicate"], hides: "Share" },
  { name: "modal", at: "ionic/overlays", run: ["tap Show modal; tap Apply; tap Close; assert --gone Filters"], did: ["Apply"], hides: "Filters" },
  { name: "tap-under-menu", at: "ionic/overlays", run: ["tap menu", "tap Archive all"], fails: "must", shows: "Drafts" },
  { name: "tap-under-spinner", at: "ionic/overlays", run: ["tap Sync; wait --gone Syncing; tap Archive all"], did: ["Synced", "Archive all"] },
  { name: "code-boxes", at: "ionic/form", run: ['fill "Input 1" 4821'], holds: { code: "4821" }, on: ["Input"], quick: true },
  { name: "toggle-and-notes", at: "ionic/form", run: ["set Newsletter on; fill Notes Leave it at the café"], holds: { newsletter: true, notes: "Leave it at the café" } },
  { name: "own-label", at: "ionic/form", run: ["assert Name; assert Notes; assert Volume; assert Size; assert Newsletter"] },
  { name: "popover", at: "ionic/overlays", run: ["tap Show popover", "tap Move"], did: ["Move"], hides: "Rename" },
  { name: "slider", at: "ionic/form", run: ["set Volume 70%"], holds: { volume: [65, 75] } },
  { name: "select", at: "ionic/form", run: ["tap Size; tap Large; tap OK"], holds: { size: "Large" } },
  { name: "swiped-row", at: "ionic/inbox", run: ["swipe left --on Bob", "tap Archive"], did: ["Archive Bob"] },
];
