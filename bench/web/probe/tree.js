// Builds the accessibility tree, and finds the node at a point. Frames are not clipped, and what is covered stays.

import { boxOf, childrenOf, hitAt, lineage } from "./dom.js";
import { reactNative } from "./react-native.js";
import { webkit } from "./webkit.js";

const settings = new URLSearchParams(location.search);
const model = settings.has("native") ? reactNative : webkit;
/** How far down the screen the page starts. */
export const TOP = Number(settings.get("top"));

/** @param {number} points */
const onPixels = (points) => Math.round(points * 3) / 3;

/** @param {Shape} shape @param {DOMRect} box @param {TreeNode[]} children @returns {TreeNode} */
const nodeOf = (shape, box, children) => ({
  label: shape.label || null,
  value: shape.value || null,
  identifier: shape.identifier || null,
  type: shape.type ?? "Other",
  frame: { x: onPixels(box.x), y: onPixels(box.y + TOP), width: onPixels(box.width), height: onPixels(box.height) },
  traits: shape.traits ?? [],
  placeholder: shape.placeholder,
  children,
});

/** The tree as it is now, and the node that each part of the document became. */
export function buildTree() {
  /** @type {Map<Node, TreeNode>} */
  const nodes = new Map();

  /** @param {Node} source @param {Shape} shape @param {TreeNode[]} children */
  function add(source, shape, children) {
    const box = boxOf(source);
    if (!box.width && !box.height) return children;
    const node = nodeOf(shape, box, children);
    nodes.set(source, node);
    return [node];
  }

  /** @param {Node} source @param {boolean} isVisible @returns {TreeNode[]} */
  function walk(source, isVisible) {
    if (!(source instanceof Element)) {
      const shape = isVisible && source instanceof Text && source.data.trim() && model.text(source);
      return shape ? add(source, shape, []) : [];
    }
    const style = getComputedStyle(source);
    if (model.hides(source, style)) return [];
    const shape = style.visibility === "visible" ? model.shape(source, style) : null;
    const children = shape?.leaf ? [] : childrenOf(source).flatMap((it) => walk(it, style.visibility === "visible"));
    return shape ? add(source, shape, children) : children;
  }

  const content = document.body ? walk(model.modal() ?? document.body, true) : [];
  const root = nodeOf(model.root(), new DOMRect(0, 0, innerWidth, innerHeight), content);

  /** The nearest thing around `hit` that has a node. A label stands for its control. @param {Node | null} hit */
  function ownerOf(hit) {
    const around = lineage(hit).map((it) => (it instanceof HTMLLabelElement && it.control) || it);
    return around.find((it) => nodes.has(it));
  }

  /** A backdrop has no node, so a point on one finds the root. @param {number} x @param {number} y */
  function at(x, y) {
    const source = ownerOf(hitAt(x, y - TOP));
    return { source, node: (source && nodes.get(source)) ?? root };
  }

  return { root, nodes, ownerOf, at };
}
