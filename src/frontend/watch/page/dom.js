// Makes elements. Text only ever goes in as text, so that a label cannot become markup.

const RIGHT_TO_LEFT = /([\u0590-\u08FF](?:[\u0590-\u08FF\d .,:!?-]*[\u0590-\u08FF])?)/;

/**
 * Sets each run of Arabic or Hebrew apart, so that it cannot reorder what is beside it.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function isolated(text) {
  return text.split(RIGHT_TO_LEFT).map((part, at) => (at % 2 ? Object.assign(document.createElement("bdi"), { textContent: part }) : part));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.flatMap((it) => (typeof it === "string" ? isolated(it) : it)));
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Leaves text that is right alone, so that it can be selected while the page updates.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.replaceChildren(...isolated(text));
}

/**
 * Children that stay are not touched, so that they keep the focus and any click that has begun.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const old of [...parent.children]) if (!wanted.has(old)) old.remove();
  children.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
}

/** @param {number} seconds */
export function span(seconds) {
  if (seconds < 100) return `${Math.floor(seconds)} s`;
  return seconds < 6000 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
