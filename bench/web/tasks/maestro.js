// Maestro flows, in the style of public suites, on each library. Framework7's rows have an icon's name
// at the start of their labels, so the patterns allow for that.

/** @param {string} app @param {string} dialog The button that opens its dialog. @returns {Task[]} */
const flows = (app, dialog) => [
  {
    name: "maestro-sign-in", at: app, run: [], quick: app === "rn",
    flow: [
      "launchApp", "tapOn: .*Account", "tapOn: {text: Email, index: -1}", "inputText: ${'ada' + '@example.com'}",
      "tapOn: {text: Password, index: -1}", "inputText: hunter22", "tapOn: {text: sign in, below: Password}",
      "extendedWaitUntil: {visible: You are signed.*, timeout: 10_000}",
    ],
    on: ["Account", "Email", "Password", "Sign in"], did: ["Sign in ada@example.com hunter22"], shows: "You are signed in",
  },
  {
    name: "maestro-dialog", at: `${app}/overlays`, run: [],
    flow: [`tapOn: ${dialog}`, "runFlow: {when: {visible: Discard draft.}, commands: [{tapOn: OK}]}", "tapOn: Archive all"],
    on: [dialog, "OK", "Archive all"], did: ["OK", "Archive all"], hides: "Discard draft?",
  },
  {
    name: "maestro-long-list", at: `${app}/orders`, run: [], quick: app === "ionic",
    flow: ["scrollUntilVisible: {element: .*Order 33, centerElement: true}", "tapOn: .*Order 33"],
    on: ["Order 33"], did: ["Order 33"],
  },
  { name: "maestro-absent", at: `${app}/home`, run: [], flow: ["extendedWaitUntil: {visible: Acc, timeout: 500}"], fails: "must" },
];

export default [...flows("ionic", "Show alert"), ...flows("f7", "Show dialog"), ...flows("rn", "Show dialog")];
