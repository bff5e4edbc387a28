// Lets the judges read TiddlyWiki's store. The app itself is as its authors published it.

import { ready, state } from "./state.js";

/** @type {{ wiki: { getTiddler(title: string): { getFieldString(field: string): string } | undefined } }} */
const { wiki } = Reflect.get(window, "$tw");

/** A name is a note's title, or `title/field` for a field other than its text. */
state.value = (name) => {
  const [title = "", field = "text"] = name.split("/");
  return wiki.getTiddler(title)?.getFieldString(field) ?? false;
};
addEventListener("load", ready);
