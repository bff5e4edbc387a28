// The views that React Native would make on iOS, worked out from what react-native-web draws.

import { fieldShape, isChecked, isField, isHidden, stateTraits, tidy } from "./dom.js";

const VIEW = "RCTViewComponentView";

/** The roles that iOS has a type for. The others are plain views. @type {Record<string, [string, ...string[]]>} */
const TYPES = {
  button: ["Button", "Button"],
  link: ["Link", "Link"],
  img: ["Image", "Image"],
  switch: ["Switch", "Button", "Toggle"],
  heading: ["StaticText", "StaticText", "Header"],
};

/** UIKit leaves out a view that is wholly transparent. @type {Model["hides"]} */
const hides = (element, style) =>
  isHidden(element, style) || (style.opacity === "0" && !(element instanceof HTMLInputElement));

/** An accessible view with no label joins those of the views inside it. @param {Element} element @returns {string} */
function labelOf(element) {
  if (hides(element, getComputedStyle(element))) return "";
  const own = element.getAttribute("aria-label") ?? (element.hasAttribute("dir") ? element.textContent : null);
  return tidy(own ?? [...element.children].map(labelOf).filter(Boolean).join(", "));
}

/** React Native says in words what iOS has no trait for. @param {Element} element @param {string} role */
function valueOf(element, role) {
  const state = isChecked(element) ? "checked" : "unchecked";
  if (role === "switch") return isChecked(element) ? "1" : "0";
  if (role === "checkbox") return `checkbox, ${state}`;
  if (role === "radio") return `radio button, ${state}`;
  return element.matches("[aria-busy=true]") ? "busy" : null;
}

/** A view that only lays out its children is flattened away. @param {Element} element @param {CSSStyleDeclaration} style */
const isDrawn = (element, style) =>
  element.matches("[data-testid], [role], [class*=r-pointerEvents]") ||
  style.backgroundColor !== "rgba(0, 0, 0, 0)" ||
  style.borderBottomWidth !== "0px" ||
  style.transform !== "none" ||
  style.overflow === "hidden";

/** @type {Model} */
export const reactNative = {
  root: () => ({ type: VIEW }),
  hides,
  text: () => null,
  // No attribute marks a modal view in the companion's tree, and the views behind it stay there.
  modal: () => null,

  shape(element, style) {
    const identifier = element.getAttribute("data-testid");
    if (isField(element)) {
      const field = fieldShape(element);
      const type = element.type === "password" ? "SecureTextField" : element.type === "textarea" ? "TextView" : "TextField";
      const traits = [...field.traits, ...stateTraits(element)];
      return { ...field, type, identifier, traits, label: element.getAttribute("aria-label") };
    }
    const role = element.getAttribute("role") ?? (element.matches("a[href]") ? "link" : "");
    // Paper's spinner is a plain view that says it is busy, and React Native's own is UIKit's.
    if (role === "progressbar" && !element.hasAttribute("aria-busy") && element.querySelector("svg")) {
      return { leaf: true, identifier, type: "ActivityIndicator", label: "In progress", value: "1" };
    }
    const isText = element.hasAttribute("dir") && !element.querySelector("div");
    if (isText || role in TYPES || /^(tab|checkbox|radio|menuitem|progressbar)$/.test(role) || element.matches("[tabindex='0']")) {
      const [type, ...traits] = TYPES[role] ?? (isText ? ["StaticText", "StaticText"] : [VIEW]);
      const label = labelOf(element);
      return { leaf: true, type, identifier, label, value: valueOf(element, role), traits: [...traits, ...stateTraits(element)] };
    }
    if (/auto|scroll/.test(style.overflow)) return { type: "ScrollView", identifier };
    return isDrawn(element, style) ? { type: VIEW, identifier } : null;
  },
};
