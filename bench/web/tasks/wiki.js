const EDIT = "tap Edit this tiddler";
const CONFIRM = "tap Confirm changes to this tiddler";

/** @type {Task[]} */
export default [
  {
    name: "main-job", at: "wiki", quick: true,
    run: ["launch web.wiki", "see", "tap new tiddler", `fill "New Tiddler" Trip; fill "Type the text for this tiddler" Pack light; ${CONFIRM}; assert Pack light`],
    holds: { Trip: "Pack light" }, shows: "Pack light",
  },
  { name: "link", at: "wiki/home", run: ["see", "tap Lisbon"], shows: "Ride the old tram", quick: true },
  { name: "checkbox", at: "wiki/home", run: ["set \"Flights booked\" on"], holds: { "Plans/booked": "yes" } },
  { name: "search", at: "wiki/home", run: ["see", "fill <SearchField> leeks", "tap Recipes"], shows: "Soup needs leeks", on: ["TextField"] },
  { name: "tap-under-results", at: "wiki/home", run: ["see", "fill <SearchField> leeks", "tap Recent"], fails: "must", shows: "Recipes", on: ["TextField"] },
  { name: "edit-near", at: "wiki/home", run: [`${EDIT} --near Milk and eggs`, `fill "Milk and eggs" Rice; ${CONFIRM}`], holds: { Groceries: "Rice" } },
  { name: "close-by-index", at: "wiki/home", run: ["see", "tap <close 5>"], shows: "Lisbon", hides: "Milk and eggs" },
  { name: "clone-from-menu", at: "wiki/home", run: ["tap more --near Flights booked --type Button", "tap Clone this tiddler", CONFIRM], holds: { "Plans 1/title": "Plans 1" } },
  { name: "tap-under-menu", at: "wiki/home", run: ["tap more --near Flights booked --type Button", "tap Edit this tiddler --nth 2"], fails: "must", shows: "clone" },
  { name: "sidebar-tab", at: "wiki/home", run: ["tap Tools", "scroll --to Milk and eggs"], shows: "Milk and eggs" },
  { name: "hidden-sidebar", at: "wiki/home", run: ["tap hide sidebar", "assert --gone Recent"], hides: "Recent" },
];
