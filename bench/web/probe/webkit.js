// How WebKit exposes a page to iOS: every node has one type, and its role is in its traits.

import { allRoots, childrenOf, elementsAround, fieldShape, isChecked, isField, isHidden, stateTraits, tidy } from "./dom.js";

/** Roles that need no attribute, by selector. */
const IMPLICIT_ROLES = Object.entries({
  "button, summary, select, input[type=submit], input[type=button], input[type=file]": "button",
  "a[href]": "link",
  "input[type=checkbox]": "checkbox",
  "input[type=radio]": "radio",
  "input[type=range]": "slider",
  "img:not([alt=''])": "img",
  "h1, h2, h3, h4, h5, h6": "heading",
  "ul, ol, li, table, tr, td, th, form, fieldset": "group",
  progress: "progressbar",
  main: "main",
  nav: "navigation",
  dialog: "dialog",
});
const ANY_IMPLICIT_ROLE = IMPLICIT_ROLES.map(([selector]) => selector).join();

/** The traits of the roles whose contents WebKit does not expose. @type {Record<string, string[]>} */
const LEAVES = {
  button: ["Button"],
  menuitem: ["Button"],
  tab: ["Button", "TabButton"],
  option: ["StaticText"],
  link: ["Link"],
  checkbox: ["Button", "Toggle"],
  switch: ["Button", "Toggle"],
  radio: ["RadioButton", "Toggle"],
  slider: ["Adjustable"],
  spinbutton: ["Adjustable"],
  img: ["Image"],
  progressbar: ["UpdatesFrequently"],
  heading: ["StaticText", "Header"],
};

/** What is added to the names of landmarks and dialogs. @type {Record<string, string>} */
const DESCRIPTIONS = {
  banner: "banner",
  main: "main",
  navigation: "navigation",
  search: "search",
  contentinfo: "footer",
  dialog: "web dialog",
  alertdialog: "web alert dialog",
};

/** @param {Element} element */
function roleOf(element) {
  const role = element.getAttribute("role");
  if (role) return /^(none|presentation)$/.test(role) ? undefined : role;
  return element.matches(ANY_IMPLICIT_ROLE) ? IMPLICIT_ROLES.find(([it]) => element.matches(it))?.[1] : undefined;
}

/** The words inside a node, with those that CSS adds, such as an icon font's. @param {Node} node @returns {string} */
function contents(node, isReferenced = false) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const style = getComputedStyle(node);
  if (!isReferenced && (isHidden(node, style) || style.visibility === "hidden" || isField(node))) return "";
  /** @param {string} side */
  const added = (side) => /^"(.*)"$/.exec(getComputedStyle(node, side).content)?.[1] ?? "";
  const words =
    node.getAttribute("aria-label") ||
    node.getAttribute("alt") ||
    [added("::before"), childrenOf(node).map((it) => contents(it)).join(""), added("::after")].join("");
  return style.display === "inline" ? words : ` ${words} `;
}

/** @param {Element} element @param {boolean} fromContents */
function nameOf(element, fromContents) {
  const root = /** @type {Document} */ (element.getRootNode());
  const referenced = (element.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => root.getElementById(id));
  const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
  return (
    tidy(referenced.map((it) => (it ? contents(it, true) : "")).join(" ")) ||
    tidy(element.getAttribute("aria-label")) ||
    tidy([...labels].map((it) => contents(it)).join(" ")) ||
    (fromContents && tidy(contents(element))) ||
    tidy(element.getAttribute("title"))
  );
}

/** @param {Element} element @param {string} role @param {string[]} traits */
function valueOf(element, role, traits) {
  if (traits.includes("Toggle")) return isChecked(element) ? "1" : "0";
  if (role === "heading") return element.getAttribute("aria-level") ?? /\d/.exec(element.tagName)?.[0] ?? "2";
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.text;
  const native = element instanceof HTMLInputElement ? element.value : null;
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? native;
}

/** @param {Shape} shape @returns {Shape} */
const wrapped = (shape) => ({
  ...shape,
  type: "WebAccessibilityObjectWrapper",
  traits: ["WebContent", ...(shape.traits ?? [])],
});

/** @type {Model} */
export const webkit = {
  root: () => wrapped({ label: document.title }),
  hides: isHidden,

  shape(element) {
    if (isField(element)) {
      const field = fieldShape(element);
      const search = element.type === "search" ? ["SearchField"] : [];
      return wrapped({ ...field, label: nameOf(element, false), traits: [...field.traits, ...search, ...stateTraits(element)] });
    }
    const role = roleOf(element);
    if (!role) return element.hasAttribute("aria-label") ? wrapped({ label: nameOf(element, false) }) : null;
    // A button that stays pressed is a toggle.
    const traits = LEAVES[role === "button" && element.matches("[aria-pressed=true], [aria-pressed=false]") ? "switch" : role];
    if (!traits || (role === "heading" && element.querySelector("a[href], button"))) {
      return wrapped({ label: [nameOf(element, false), DESCRIPTIONS[role]].filter(Boolean).join(", ") });
    }
    const label = nameOf(element, !(element instanceof HTMLSelectElement) && !/slider|spinbutton|progressbar/.test(role));
    return wrapped({ leaf: true, label, value: valueOf(element, role, traits), traits: [...traits, ...stateTraits(element)] });
  },

  text(text) {
    // The words beside a checkbox or radio button are its name, and have no node of their own.
    const control = text.parentElement?.closest("label")?.control;
    if (control?.matches("[type=checkbox], [type=radio]") && control.checkVisibility()) return null;
    return wrapped({ label: tidy(text.data), traits: ["StaticText"] });
  },

  modal() {
    /** WebKit ignores a dialog that is hidden or wholly transparent. @param {Element} dialog */
    const isShown = (dialog) =>
      dialog.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      !elementsAround(dialog).some((it) => isHidden(it, getComputedStyle(it)));
    const dialogs = allRoots().flatMap((root) => [...root.querySelectorAll("[aria-modal=true][role$=dialog]")]);
    return dialogs.findLast(isShown) ?? null;
  },
};
