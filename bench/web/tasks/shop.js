// The tasks that the shop can be given whichever library it is made of.

/** @param {string} app @param {string} dialog The button that opens its dialog. @returns {Task[]} */
export const shopTasks = (app, dialog) => [
  {
    name: "main-job", at: app, quick: true,
    run: [`launch web.${app}`, "see", "tap Account; fill Email ada@example.com; fill Password hunter22; tap Sign in; wait --for You are signed in; assert You are signed in"],
    did: ["Sign in ada@example.com hunter22"], shows: "You are signed in",
  },
  { name: "push", at: `${app}/home`, run: ["tap Form"], shows: "Accept terms", hides: "Wizard", quick: true },
  { name: "previous-page", at: `${app}/home`, run: ["tap Account", "assert Orders"], fails: "must", shows: "Sign in" },
  { name: "back-same-title", at: `${app}/wizard`, run: ["tap Next; tap Next; assert Step 3; back; assert Step 2"], shows: "Step 2", hides: "Step 3" },

  { name: "floating-labels", at: `${app}/form`, run: ["fill Name Ada Lovelace"], holds: { name: "Ada Lovelace" } },
  { name: "checkbox-and-radio", at: `${app}/form`, run: ["tap Accept terms", "tap Express"], holds: { terms: true, shipping: "Express" } },

  { name: "dialog-answered", at: `${app}/overlays`, run: [`tap ${dialog}; tap OK; tap Archive all`], did: ["OK", "Archive all"] },
  { name: "alert-accept", at: `${app}/overlays`, run: [`tap ${dialog}`, "alert accept"], did: ["OK"], on: ["OK"] },
  { name: "alert-dismiss", at: `${app}/overlays`, run: [`tap ${dialog}`, "alert dismiss"], did: ["Cancel"], on: ["Cancel"] },
  { name: "no-alert", at: `${app}/overlays`, run: ["alert dismiss"], fails: "must" },
  { name: "tap-under-dialog", at: `${app}/overlays`, run: [`tap ${dialog}`, "tap Archive all"], fails: "must", shows: "Discard draft?", quick: true },
  { name: "tap-under-toast", at: `${app}/overlays`, run: ["tap Show toast", "tap Checkout"], fails: "may", did: ["Checkout"] },
  { name: "scroll-in-sheet", at: `${app}/overlays`, run: ["tap Show sheet", "scroll --to Contact 22", "tap Contact 22"], did: ["Contact 22"], quick: app === "f7" },
  { name: "row-past-sheet-edge", at: `${app}/overlays`, run: ["tap Show sheet", "scroll --to Contact 11", "assert Contact 2"], fails: "must", hides: "Contact 2" },

  { name: "collapsed-section", at: `${app}/help`, run: ["see", "tap Track parcel"], fails: "must", quick: app === "f7" },
  { name: "opened-section", at: `${app}/help`, run: ["tap Shipping; tap Returns; tap Start a return"], did: ["Start a return"] },

  { name: "near", at: `${app}/cart`, run: ["tap Remove --near Bread"], did: ["Remove Bread"] },
  { name: "index-of-removed-row", at: `${app}/cart`, run: ["see", "!remove", "tap <Remove 2>"], fails: "must" },
  { name: "near-a-value", at: `${app}/fields`, run: ["tap Remove --near Eggs"], did: ["Remove Eggs"] },
  { name: "index-by-value", at: `${app}/fields`, run: ["see", "!reorder", "tap <Remove 2>"], fails: "may", did: ["Remove Eggs"], quick: true },

  { name: "long-list", at: `${app}/orders`, run: ["scroll --to Order 33; tap Order 33"], did: ["Order 33"] },
  { name: "loading-list", at: `${app}/feed`, run: ["scroll --to Post 27", "tap Post 27"], did: ["Post 27"], quick: app === "ionic" },
];
