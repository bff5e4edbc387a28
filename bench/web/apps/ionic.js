// A shop made of Ionic's components, in their iOS style.

import "@ionic/core/css/ionic.bundle.css";
import { button, cartRows, fieldRows, page, rows, screens } from "./ionic-screens.js";
import { find, handleClicks, handleNews } from "./markup.js";
import { afterServer, did, firstScreen, GROCERIES, numbered, PAGE, ready, state } from "./state.js";

/** @param {string} html */
const element = (html) => Object.assign(document.createElement("div"), { innerHTML: html });

/** @param {string} name */
const screen = (name) => element(screens[name]?.(find("ion-nav").children.length + 1) ?? "");

/** @param {string} tag @param {object} options */
async function present(tag, options) {
  await customElements.whenDefined(tag);
  /** @type {any} */
  const overlay = find("ion-app").appendChild(Object.assign(document.createElement(tag), options));
  overlay.addEventListener("didDismiss", () => overlay.remove());
  await overlay.present();
  return overlay;
}

/** @param {string} message @param {() => void} then */
async function whileLoading(message, then) {
  const loading = await present("ion-loading", { message });
  afterServer(() => loading.dismiss().then(then));
}

/** @param {string[]} labels */
const choices = (...labels) => labels.map((text) => ({ text, role: text === "Cancel" ? "cancel" : undefined, handler: () => did(text) }));

handleClicks({
  go: (name) => find("ion-nav").push(screen(name)),
  close: () => find("ion-modal").dismiss(),
  alert: () => present("ion-alert", { header: "Discard draft?", message: "It cannot be restored.", buttons: choices("Cancel", "OK") }),
  actions: () => present("ion-action-sheet", { header: "Photo", buttons: choices("Share", "Duplicate", "Cancel") }),
  modal: () => present("ion-modal", { component: element(page("Filters", button("Apply"), { start: button("Close", "close") })) }),
  popover: (_, trigger) => present("ion-popover", { component: element(rows(["Rename", "Move"])), event: { target: trigger }, dismissOnSelect: true }),
  toast: () => present("ion-toast", { message: "Message sent", buttons: choices("Undo") }),
  sync: () => whileLoading("Syncing", () => did("Synced")),
  sheet() {
    const component = element(`<ion-content>${rows(numbered("Contact", 25))}</ion-content>`);
    component.dataset.sheet = "";
    return present("ion-modal", { component, breakpoints: [0, 0.4], initialBreakpoint: 0.4, expandToScroll: false });
  },
  signIn() {
    did(`Sign in ${state.value("email")} ${state.value("password")}`);
    return whileLoading("Please wait", () => find("ion-nav").push(screen("welcome")));
  },
});
handleNews(firstScreen === "cart" ? cartRows : fieldRows, GROCERIES);

document.addEventListener("ionInfinite", () =>
  afterServer(() => {
    const posts = find("#posts");
    posts.insertAdjacentHTML("beforeend", rows(numbered("Post", PAGE, posts.children.length + 1)));
    find("ion-infinite-scroll").disabled = posts.children.length === 3 * PAGE;
    return find("ion-infinite-scroll").complete();
  }),
);

state.value = (name) => find(`#${name}`)?.checked ?? find(`#${name}`)?.value;

const menu = `<ion-menu content-id="pages">${page("Folders", rows(["Drafts", "Trash"]), { start: "" })}</ion-menu>`;
document.body.innerHTML = `<ion-app>${firstScreen === "overlays" ? menu : ""}<ion-nav id="pages"></ion-nav></ion-app>`;
customElements.whenDefined("ion-nav").then(() => find("ion-nav").setRoot(screen(firstScreen))).then(ready);
