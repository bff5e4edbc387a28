interface Frame {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A node of the accessibility tree, as the companion reports it. */
interface TreeNode {
  label: string | null;
  value: string | null;
  identifier: string | null;
  type: string;
  frame: Frame;
  traits: string[];
  placeholder?: string;
  children: TreeNode[];
}

/** What a model makes of one element. A leaf hides whatever is inside it. */
type Shape = Partial<Omit<TreeNode, "frame" | "children">> & { leaf?: boolean };

/** The rules by which one platform turns a document into a tree. */
interface Model {
  root(): Shape;
  /** Whether the element and all inside it are left out. */
  hides(element: Element, style: CSSStyleDeclaration): boolean;
  /** Null if the element has no node, though its children may. */
  shape(element: Element, style: CSSStyleDeclaration): Shape | null;
  text(text: Text): Shape | null;
  /** The dialog that is exposed in place of the whole page, if any. */
  modal(): Element | null;
}

/** An element of simfast's listing. */
interface Listed {
  index: number;
  type: string;
  label: string | null;
  value: string | null;
  x: number;
  y: number;
  left: number;
  top: number;
  width: number;
  height: number;
}

/** What `simfast --format json` prints. */
interface Answer {
  ok: boolean;
  error: { code: string; message: string } | null;
  steps?: { step: string; ok: boolean; skipped: boolean; message: string }[];
  flows?: { error: Answer["error"]; attempts: { steps: Answer["steps"] }[] }[];
  screen?: { settled: boolean; elements: Listed[] } | null;
}

interface Task {
  name: string;
  /** The app and screen that it starts on, as `ionic/form`. With no screen the app is not running. */
  at: string;
  /**
   * The commands, in order. `a; b` is one `do`. `<Delete>` is that label's index in the last listing, and
   * `<Delete 2>` the second one's. A type, as in `<TextField>`, serves as a label.
   * `!name` is no command, but a change that the app makes by itself.
   */
  run: string[];
  /** The commands of a Maestro flow, which runs after those. */
  flow?: string[];
  /** The last step must fail, or it may fail because the agent asked for something that has since changed. */
  fails?: "must" | "may";
  /** Everything that the app's handlers must have done, in order. */
  did?: string[];
  /** The values that the app must hold at the end. A pair of numbers is a range. */
  holds?: Record<string, string | number | boolean | [number, number]>;
  /** A text that a person must see at the end, and one that they must not. */
  shows?: string;
  hides?: string;
  /** What a tap may land on, besides the targets that the steps name. */
  on?: string[];
  /** Whether a tap may land on a backdrop, which has no name. */
  backdrop?: boolean;
  quick?: boolean;
}

interface Window {
  probe: typeof import("./probe/probe.js");
  /** The app's own state. */
  app: {
    did: string[];
    value(name: string): unknown;
    news: Record<string, () => void>;
    /** When the app last changed with no input, as when a toast leaves. */
    changedItselfAt: number;
  };
}

/** It is react-native-web here, which has no types. */
declare module "react-native";
declare module "*.css";
