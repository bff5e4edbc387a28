// The pages of the Framework7 app, in the markup that its manual gives.

import { each } from "./markup.js";
import { GROCERIES, numbered, PAGE } from "./state.js";

const BACK = '<a href="#" class="link back" aria-label="Back"><i class="icon icon-back"></i></a>';

/** @param {string} title @param {string} content */
export const page = (title, content, { left = BACK, toolbar = "", scroller = "" } = {}) => `<div class="page">
  <div class="navbar"><div class="navbar-bg"></div><div class="navbar-inner">${left && `<div class="left">${left}</div>`}<div class="title">${title}</div></div></div>
  ${toolbar && `<div class="toolbar toolbar-bottom"><div class="toolbar-inner">${toolbar}</div></div>`}
  <div class="page-content ${scroller}">${content}</div></div>`;

/** @param {string} label */
export const button = (label, act = "") =>
  `<div class="block" style="margin-block: 12px"><button class="button button-fill" ${act ? `data-act="${act}"` : `data-did="${label}"`}>${label}</button></div>`;

/** @param {string} items */
export const list = (items) => `<div class="list list-strong list-dividers"><ul id="rows">${items}</ul></div>`;

/** @param {string} title */
const inner = (title, after = "") => `<div class="item-inner"><div class="item-title">${title}</div>${after && `<div class="item-after">${after}</div>`}</div>`;

/** @param {string} title @param {string} attributes */
const link = (title, attributes) => `<li><a href="#" class="item-link item-content" ${attributes}>${inner(title)}</a></li>`;

/** @param {string[]} labels */
export const rows = (labels) => each(labels, (it) => link(it, `data-did="${it}"`));

/** The label floats over its field, and nothing in the markup ties the two. @param {string} label */
const field = (label, type = "text") => `<li class="item-content item-input"><div class="item-inner">
  <div class="item-title item-floating-label">${label}</div><div class="item-input-wrap"><input type="${type}" name="${label.toLowerCase()}"></div></div></li>`;

/** @param {string} type @param {string} name @param {string} label */
const choice = (type, name, label) => `<li><label class="item-${type} item-content">
  <input type="${type}" name="${name}" value="${label}"><i class="icon icon-${type}"></i>${inner(label)}</label></li>`;

/** @param {string} name */
const remove = (name) => `<button class="button button-small" style="width: auto" data-did="Remove ${name}">Remove</button>`;

/** @param {string[]} items */
export const cartRows = (items) => each(items, (it) => `<li class="item-content">${inner(it, remove(it))}</li>`);

/** @param {string[]} items */
export const fieldRows = (items) => each(items, (it) =>
  `<li class="item-content"><div class="item-inner"><input type="text" aria-label="Item" name="${it}" value="${it}">${remove(it)}</div></li>`);

/** @param {string} title @param {string} content */
const section = (title, content) => `<li class="accordion-item"><a href="#" class="item-link item-content">${inner(title)}</a>
  <div class="accordion-item-content">${content}</div></li>`;

/** @type {Record<string, (depth: number) => string>} */
export const screens = {
  home: () => page("Shop", list(each(["Account", "Form", "Orders", "Wizard"], (it) => link(it, `data-act="go ${it.toLowerCase()}"`))), { left: "" }),
  account: () => page("Account", list(field("Email", "email") + field("Password", "password")) + button("Sign in", "signIn")),
  welcome: () => page("Welcome", '<div class="block">You are signed in</div>'),

  form: () => page("Form", list(`${field("Name")}${field("Phone", "tel")}
    ${choice("checkbox", "terms", "Accept terms")}${choice("radio", "shipping", "Standard")}${choice("radio", "shipping", "Express")}
    <li><a href="#" class="item-link item-content smart-select smart-select-init" data-open-in="popover" data-close-on-select="true">
      <select name="size">${each(["Small", "Medium", "Large"], (it) => `<option>${it}</option>`)}</select>${inner("Size")}</a></li>`)),

  controls: () => page("Controls", list(`
    <li class="item-content">${inner("Guests", `<div class="stepper stepper-init" data-min="1" data-max="8">
      <div class="stepper-button-minus" role="button" aria-label="Decrease"></div><div class="stepper-input-wrap"><input type="text" name="guests" value="2" readonly></div>
      <div class="stepper-button-plus" role="button" aria-label="Increase"></div></div>`)}</li>
    <li class="item-content"><input type="range" name="zoom" aria-label="Zoom" min="2" max="18" value="6" style="width: 100%; height: 40px"></li>
    <li class="item-content"><input type="tel" name="mobile" aria-label="Mobile" value="+1 " style="height: 44px"
      oninput="if (!this.value.startsWith('+1 ')) this.value = '+1 '"></li>`)
    // A map has no node of its own, and keeps every touch.
    + `<canvas style="display: block; width: 100%; height: 440px; touch-action: none; background: #cdb" data-map></canvas>
    ${list(rows(numbered("Review", 14)))}${button("Book")}`),

  overlays: () => page("Overlays",
    each(["dialog", "prompt", "actions", "popup", "sheet", "panel", "toast"], (it) => button(`Show ${it}`, it)) + button("Sync", "sync") + button("Archive all"),
    { left: "", toolbar: '<div class="toolbar-pane"><a href="#" class="link" data-did="Checkout">Checkout</a></div>' }),

  help: () => page("Help", `<div class="accordion-list">${list(section("Shipping", button("Track parcel")) + section("Returns", button("Start a return")))}</div>
    ${button("Call us")}`, { left: "" }),

  cart: () => page("Cart", list(cartRows(GROCERIES)), { left: "" }),
  fields: () => page("Shopping list", list(fieldRows(GROCERIES)), { left: "" }),
  orders: () => page("Orders", list(rows(numbered("Order", 40)))),

  feed: () => page("Feed", `${list(rows(numbered("Post", PAGE)))}<div class="preloader infinite-scroll-preloader" role="progressbar"></div>`,
    { left: "", scroller: "infinite-scroll-content" }),

  wizard: (depth) => page("Wizard", `<div class="block">Step ${depth}</div>${button("Next", "go wizard")}`),
};
