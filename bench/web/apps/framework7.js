// The same shop, made of Framework7's components. They have few ARIA roles, so what they cover stays in the tree.

import "framework7/css/bundle";
import Framework7 from "framework7/bundle";
import { button, cartRows, fieldRows, list, page, rows, screens } from "./framework7-screens.js";
import { find, handleClicks, handleNews } from "./markup.js";
import { afterServer, did, firstScreen, GROCERIES, numbered, PAGE, ready, state } from "./state.js";

find("#app").innerHTML = `
  <div class="panel panel-left panel-cover panel-init">${page("Folders", list(rows(["Drafts", "Trash"])), { left: "" })}</div>
  <div class="view view-main safe-areas"></div>`;

/** @type {any} */
const app = new Framework7({
  el: "#app",
  theme: "ios",
  routes: [{
    path: "/:name/:depth",
    async: ({ to: { params }, resolve }) => resolve({ content: screens[params.name ?? ""]?.(Number(params.depth)) }),
  }],
});

/** @param {string} name */
const go = (name) => app.views.main.router.navigate(`/${name}/${app.views.main.router.history.length + 1}`);

/** @param {string} message @param {() => void} then */
function whileLoading(message, then) {
  app.dialog.preloader(message);
  afterServer(() => (app.dialog.close(), then()));
}

const CLOSE = '<a href="#" class="link popup-close">Close</a>';

handleClicks({
  go,
  dialog: () => app.dialog.confirm("It cannot be restored.", "Discard draft?", () => did("OK"), () => did("Cancel")),
  prompt: () => app.dialog.prompt("Name the folder", "New folder", (/** @type {string} */ name) => did(`Create ${name}`)),
  actions: () => app.actions.create({ buttons: ["Share", "Duplicate", "Cancel"].map((text) => ({ text, onClick: () => did(text) })) }).open(),
  popup: () => app.popup.create({ content: `<div class="popup">${page("Filters", button("Apply"), { left: CLOSE })}</div>` }).open(),
  panel: () => app.panel.open("left"),
  toast: () => app.toast.show({ text: "Message sent", closeButton: true, closeButtonText: "Undo", on: { closeButtonClick: () => did("Undo") } }),
  sync: () => whileLoading("Syncing", () => did("Synced")),
  sheet() {
    const content = `<div class="sheet-modal" data-sheet><div class="sheet-modal-inner"><div class="page-content">${list(rows(numbered("Contact", 25)))}</div></div></div>`;
    app.sheet.create({ content, backdrop: true }).open();
  },
  signIn() {
    did(`Sign in ${state.value("email")} ${state.value("password")}`);
    whileLoading("Please wait", () => go("welcome"));
  },
});
handleNews(firstScreen === "cart" ? cartRows : fieldRows, GROCERIES);
// This leaves a list's third row wholly under the navigation bar.
state.news.scroll = () => find(".view .page-content").scrollTo(0, 200);

document.addEventListener("touchmove", ({ target }) => target instanceof Element && target.matches("[data-map]") && did("Pan"));

let isLoading = false;
app.on("infinite", () => {
  const posts = find("#rows");
  if (isLoading || posts.children.length === 3 * PAGE) return;
  isLoading = true;
  afterServer(() => {
    posts.insertAdjacentHTML("beforeend", rows(numbered("Post", PAGE, posts.children.length + 1)));
    if (posts.children.length === 3 * PAGE) find(".infinite-scroll-preloader").remove();
    isLoading = false;
  });
});

state.value = (name) => {
  const control = find(`[name=${name}]:checked`) ?? find(`[name=${name}]`);
  if (control?.type === "radio" && !control.checked) return undefined;
  return control?.type === "checkbox" ? control.checked : control?.value;
};

const start = () => app.views.create(".view-main", { url: `/${firstScreen}/1`, on: { pageInit: ready } });
if (app.initialized) start();
else app.once("init", start);
