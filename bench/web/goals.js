// What a model is asked to do in the trial, in a user's words, and what the app must then hold.

/** @type {(Omit<Task, "name" | "run"> & { goal: string })[]} */
export default [
  {
    at: "ionic", goal: "Open the Ionic app, and sign in from its Account page as ada@example.com with the password hunter22.",
    did: ["Sign in ada@example.com hunter22"], shows: "You are signed in",
  },
  {
    at: "ionic/form", goal: "On this form, make the name Ada Lovelace, subscribe to the newsletter, and choose the large size and express shipping.",
    holds: { name: "Ada Lovelace", newsletter: true, size: "Large", shipping: "Express" },
  },
  { at: "f7/orders", goal: "Open order number 33.", did: ["Order 33"] },
  { at: "rn/cart", goal: "Take the bread out of the cart, and nothing else.", did: ["Remove Bread"] },
  { at: "ionic/inbox", goal: "Archive the message from Bob.", did: ["Archive Bob"] },
  { at: "rn/overlays", goal: "Show the sheet, and choose contact 22 in it.", did: ["Contact 22"] },
  { at: "f7/controls", goal: "Make it five guests, enter the mobile number 2025550143, and book.", holds: { guests: "5", mobile: "+1 2025550143" }, did: ["Book"] },
  { at: "rn/tabs", goal: "Find the help on returns, and start a return.", did: ["Start a return"] },
  { at: "wiki/home", goal: "In this wiki, create and save a tiddler called Trip whose text is: Pack light", holds: { Trip: "Pack light" } },
  { at: "wiki/home", goal: "In this wiki, replace the whole text of the Groceries tiddler with the word Rice, and save it.", holds: { Groceries: "Rice" } },
];
