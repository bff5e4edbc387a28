import { shopTasks } from "./shop.js";

/** @type {Task[]} */
export default [
  ...shopTasks("ionic", "Show alert"),
  { name: "action-sheet", at: "ionic/overlays", run: ["tap Show actions", "tap Duplicate"], did: ["Duplicate"], hides: "Share" },
  { name: "modal", at: "ionic/overlays", run: ["tap Show modal; tap Apply; tap Close; assert --gone Filters"], did: ["Apply"], hides: "Filters" },
  { name: "tap-under-menu", at: "ionic/overlays", run: ["tap menu", "tap Archive all"], fails: "must", shows: "Drafts" },
  { name: "tap-under-spinner", at: "ionic/overlays", run: ["tap Sync; wait --gone Syncing; tap Archive all"], did: ["Synced", "Archive all"] },
  { name: "code-boxes", at: "ionic/form", run: ['fill "Input 1" 4821'], holds: { code: "4821" }, on: ["Input"], quick: true },
  { name: "toggle-and-notes", at: "ionic/form", run: ["set Newsletter on; fill Notes Leave it at the café"], holds: { newsletter: true, notes: "Leave it at the café" } },
  { name: "own-label", at: "ionic/form", run: ["assert Name; assert Notes; assert Volume; assert Size; assert Newsletter"] },
  { name: "popover", at: "ionic/overlays", run: ["tap Show popover", "tap Move"], did: ["Move"], hides: "Rename" },
  { name: "slider", at: "ionic/form", run: ["set Volume 70%"], holds: { volume: [65, 75] } },
  { name: "slider-of-five-stops", at: "ionic/controls", run: ["set Level 100%"], holds: { level: 4 }, quick: true },
  { name: "slider-in-units", at: "ionic/controls", run: ["set Distance 37"], holds: { distance: 37 } },
  { name: "slider-out-of-range", at: "ionic/controls", run: ["set Distance 70"], fails: "must", holds: { distance: 10 } },
  { name: "segment", at: "ionic/controls", run: ["set View Cards"], holds: { view: "Cards" }, on: ["Cards"] },
  { name: "radio", at: "ionic/form", run: ["set Standard Express"], holds: { shipping: "Express" }, on: ["Express"] },
  { name: "wheel", at: "ionic/controls", run: ["set Fruit Lime"], holds: { fruit: "Lime" }, on: ["Pear", "Fig", "Apple", "Quince", "Lime"] },
  { name: "date", at: "ionic/controls", run: ["set Starts 2027-03-09"], holds: { starts: "2027-03-09" }, on: ["Jan", "January", "February", "March", "month", "year"], backdrop: true },
  { name: "lines-with-accents", at: "ionic/form", run: [String.raw`fill Notes "Café crème\nà 8 h\nmerci" --escapes`], holds: { notes: "Café crème\nà 8 h\nmerci" } },
  { name: "popover-dismissed", at: "ionic/overlays", run: ["tap Show popover", "alert dismiss"], hides: "Rename", backdrop: true, quick: true },
  { name: "sheet-dismissed", at: "ionic/overlays", run: ["tap Show sheet", "alert dismiss"], hides: "Contact 1", backdrop: true },
  { name: "select", at: "ionic/form", run: ["tap Size; tap Large; tap OK"], holds: { size: "Large" } },
  { name: "swiped-row", at: "ionic/inbox", run: ["swipe left --on Bob", "tap Archive"], did: ["Archive Bob"] },
];
