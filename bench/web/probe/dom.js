// The document as it is drawn, with shadow roots and slots resolved.

/** @type {Set<ShadowRoot>} */
const shadowRoots = new Set();
const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  shadowRoots.add(root);
  return root;
};

export const allRoots = () => [document, ...[...shadowRoots].filter((root) => root.isConnected)];

/** Ionic overrides these on its fields to mimic a shadow root. @template {"childNodes" | "parentNode"} K @param {Node} node @param {K} name @returns {Node[K]} */
const real = (node, name) => Reflect.get(Node.prototype, name, node);

/** @param {Node} node @returns {Node[]} */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return [...real((node instanceof Element && node.shadowRoot) || node, "childNodes")];
}

/** The node and everything around it, innermost first. @param {Node | null} node @returns {Node[]} */
export function lineage(node) {
  if (!node) return [];
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  return [node, ...lineage(slot ?? (node instanceof ShadowRoot ? node.host : real(node, "parentNode")))];
}

/** @param {Node} node */
export const elementsAround = (node) => lineage(node).filter((it) => it instanceof Element);

/** @param {Node} node */
function rangeOf(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range;
}

/** @param {Node} node */
export const boxOf = (node) => (node instanceof Element ? node : rangeOf(node)).getBoundingClientRect();

/** The text or element that the browser's own hit test finds. @param {number} x @param {number} y @returns {Node | null} */
export function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  /** @param {DOMRect} box */
  const holds = (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const texts = [...(hit?.childNodes ?? [])].filter((it) => it instanceof Text && it.data.trim());
  return texts.find((text) => [...rangeOf(text).getClientRects()].some(holds)) ?? hit;
}

/** @param {string | null | undefined} text */
export const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {Element} element @param {CSSStyleDeclaration} style */
export const isHidden = (element, style) =>
  style.display === "none" || element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert");

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export const isField = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && /^(text|email|password|search|tel|url|number)$/.test(element.type));

/** An empty field's value is its placeholder, as on iOS. @param {HTMLInputElement | HTMLTextAreaElement} field */
export function fieldShape(field) {
  const isSecure = field.type === "password";
  return {
    leaf: true,
    value: (isSecure ? "•".repeat(field.value.length) : field.value) || field.placeholder || null,
    placeholder: field.placeholder || undefined,
    traits: ["TextEntry", ...(isSecure ? ["SecureTextField"] : []), ...(field.matches(":focus") ? ["IsEditing"] : [])],
  };
}

/** @param {Element} element */
export const isChecked = (element) => element.matches(":checked, [aria-checked=true], [aria-pressed=true]");

/** @param {Element} element */
export const stateTraits = (element) => [
  ...(element.matches("[aria-selected=true]") ? ["Selected"] : []),
  ...(element.matches(":disabled, [aria-disabled=true]") ? ["NotEnabled"] : []),
];
