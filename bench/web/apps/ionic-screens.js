// The pages of the Ionic app.

import { each } from "./markup.js";
import { GROCERIES, numbered, PAGE } from "./state.js";

/** @param {string} title @param {string} content */
export const page = (title, content, { start = "<ion-back-button></ion-back-button>", footer = "" } = {}) => `
  <ion-header><ion-toolbar><ion-buttons slot="start">${start}</ion-buttons><ion-title>${title}</ion-title></ion-toolbar></ion-header>
  <ion-content>${content}</ion-content>${footer && `<ion-footer><ion-toolbar>${footer}</ion-toolbar></ion-footer>`}`;

/** @param {string} label */
export const button = (label, act = "") =>
  `<ion-button expand="block" ${act ? `data-act="${act}"` : `data-did="${label}"`}>${label}</ion-button>`;

/** @param {string[]} labels */
export const rows = (labels) => each(labels, (it) => `<ion-item button data-did="${it}"><ion-label>${it}</ion-label></ion-item>`);

/** @param {string[]} controls */
const list = (...controls) => `<ion-list>${each(controls, (it) => `<ion-item>${it}</ion-item>`)}</ion-list>`;

/** @param {string} name */
const remove = (name) => `<ion-button slot="end" data-did="Remove ${name}">Remove</ion-button>`;

/** @param {string[]} items */
export const cartRows = (items) => each(items, (it) => `<ion-item><ion-label>${it}</ion-label>${remove(it)}</ion-item>`);

/** @param {string[]} items */
export const fieldRows = (items) =>
  each(items, (it) => `<ion-item><ion-input aria-label="Item" id="${it}" value="${it}"></ion-input>${remove(it)}</ion-item>`);

/** @param {string} title @param {string} content */
const section = (title, content) =>
  `<ion-accordion><ion-item slot="header"><ion-label>${title}</ion-label></ion-item><div slot="content">${content}</div></ion-accordion>`;

/** @type {Record<string, (depth: number) => string>} */
export const screens = {
  home: () => page("Shop", each(["Account", "Form", "Orders", "Wizard"], (it) =>
    `<ion-item button data-act="go ${it.toLowerCase()}"><ion-label>${it}</ion-label></ion-item>`)),

  account: () => page("Account", list(
    '<ion-input id="email" type="email" label="Email" label-placement="floating"></ion-input>',
    '<ion-input id="password" type="password" label="Password" label-placement="floating"></ion-input>',
  ) + button("Sign in", "signIn")),

  welcome: () => page("Welcome", '<p class="ion-padding">You are signed in</p>'),

  form: () => page("Form", list(
    '<ion-input id="name" label="Name" label-placement="floating" value="Grace"></ion-input>',
    '<ion-textarea id="notes" label="Notes" label-placement="stacked"></ion-textarea>',
    '<ion-toggle id="newsletter">Newsletter</ion-toggle>',
    '<ion-checkbox id="terms">Accept terms</ion-checkbox>',
    '<ion-range id="volume" label="Volume" value="20"></ion-range>',
    `<ion-select id="size" label="Size" value="Small">${each(["Small", "Medium", "Large"], (it) => `<ion-select-option>${it}</ion-select-option>`)}</ion-select>`,
  ) + `<ion-radio-group id="shipping" value="Standard">${list(...["Standard", "Express"].map((it) => `<ion-radio value="${it}">${it}</ion-radio>`))}</ion-radio-group>
    <ion-input-otp id="code" length="4"></ion-input-otp>`),

  controls: () => page("Controls", list(
    '<ion-range id="level" label="Level" min="0" max="4" step="1" snaps value="1"></ion-range>',
    '<ion-range id="distance" label="Distance" min="5" max="50" value="10"></ion-range>',
    '<ion-label>Starts</ion-label><ion-datetime-button datetime="starts"></ion-datetime-button>',
  ) + `<p class="ion-padding">View</p><ion-segment id="view" value="List">${each(["List", "Grid", "Cards"], (it) => `<ion-segment-button value="${it}">${it}</ion-segment-button>`)}</ion-segment>
    <p class="ion-padding">Fruit</p><ion-picker><ion-picker-column id="fruit" aria-label="Fruit" value="Fig">
      ${each(["Pear", "Fig", "Apple", "Quince", "Lime"], (it) => `<ion-picker-column-option value="${it}">${it}</ion-picker-column-option>`)}</ion-picker-column></ion-picker>
    <ion-modal keep-contents-mounted><ion-datetime id="starts" presentation="date" value="2027-01-15" max="2040" locale="en-US"></ion-datetime></ion-modal>`),

  overlays: () => page("Overlays",
    each(["alert", "actions", "modal", "sheet", "popover", "toast"], (it) => button(`Show ${it}`, it)) + button("Sync", "sync") + button("Archive all"),
    { start: "<ion-menu-button></ion-menu-button>", footer: button("Checkout") }),

  help: () => page("Help", `<ion-accordion-group>${section("Shipping", button("Track parcel"))}${section("Returns", button("Start a return"))}
    </ion-accordion-group>${button("Call us")}`),

  cart: () => page("Cart", `<ion-list id="rows">${cartRows(GROCERIES)}</ion-list>`),
  fields: () => page("Shopping list", `<ion-list id="rows">${fieldRows(GROCERIES)}</ion-list>`),
  orders: () => page("Orders", `<ion-list>${rows(numbered("Order", 40))}</ion-list>`, { footer: button("Export") }),

  feed: () => page("Feed", `<ion-list id="posts">${rows(numbered("Post", PAGE))}</ion-list>
    <ion-infinite-scroll threshold="20px"><ion-infinite-scroll-content></ion-infinite-scroll-content></ion-infinite-scroll>`),

  inbox: () => page("Inbox", each(["Alice", "Bob", "Carol"], (it) => `<ion-item-sliding><ion-item><ion-label>${it}</ion-label></ion-item>
    <ion-item-options><ion-item-option data-did="Archive ${it}">Archive</ion-item-option></ion-item-options></ion-item-sliding>`)),

  wizard: (depth) => page("Wizard", `<p class="ion-padding">Step ${depth}</p>${button("Next", "go wizard")}`),
};
