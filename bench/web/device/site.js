// Builds the apps, and serves them and the stand-in for xcrun on the loopback interface.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { simctl } from "./simctl.js";

const HERE = fileURLToPath(new URL("..", import.meta.url));
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** @param {string} title @param {string} head */
const page = (title, head) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1, maximum-scale=1, viewport-fit=cover">
${head}<body><div id="app"></div></body></html>`;

/** @param {string} folder */
export async function buildSite(folder) {
  const common = { absWorkingDir: HERE, bundle: true, outdir: folder, logLevel: /** @type {const} */ ("error") };
  await build({ ...common, entryPoints: ["probe/probe.js"], globalName: "probe", footer: { js: "window.probe = probe;" } });
  await build({
    ...common,
    entryPoints: { ionic: "apps/ionic.js", f7: "apps/framework7.js", rn: "apps/react-native.jsx", wiki: "apps/wiki.js" },
    minify: true,
    jsx: "automatic",
    alias: { "react-native": "react-native-web" },
    resolveExtensions: [".web.js", ".js", ".jsx", ".mjs", ".json"],
    loader: { ".js": "jsx", ".png": "dataurl" },
    define: { "process.env.NODE_ENV": '"production"', __DEV__: "false", global: "window", "process.env": "{}" },
  });
  /** @param {string} app */
  const styled = (app) => `<link rel="stylesheet" href="${app}.css"><script defer src="${app}.js"></script>`;
  await writeFile(join(folder, "ionic.html"), page("Ionic App", `${styled("ionic")}<script type="module" src="ionic/ionic.esm.js"></script>`));
  await writeFile(join(folder, "f7.html"), page("Framework7 App", styled("f7")));
  await writeFile(join(folder, "rn.html"), page("React Native App", '<style>html, body, #app { height: 100%; margin: 0; display: flex; flex: 1; overflow: hidden }</style><script defer src="rn.js"></script>'));

  // TiddlyWiki's own command builds it, with our notes as its content. The script that is added only reads its store.
  execFileSync(process.execPath, [
    join(HERE, "node_modules/tiddlywiki/tiddlywiki.js"),
    join(HERE, "node_modules/tiddlywiki/editions/empty"),
    ...["--load", join(HERE, "apps/wiki-notes.json"), "--output", folder],
    ...["--render", "$:/core/save/all", "wiki.html", "text/plain"],
  ]);
  await writeFile(join(folder, "wiki.html"), '<script src="wiki.js"></script>', { flag: "a" });
}

/** @param {import("./phone.js").Phone} phone @param {string} folder */
export async function serveSite(phone, folder) {
  const server = createServer(async (request, response) => {
    // Parsing it as a URL resolves any `..` in the path.
    const path = new URL(request.url ?? "", "http://site").pathname;
    try {
      if (path === "/xcrun") return void response.end(simctl(phone, (await text(request)).trimEnd().split("\n")));
      // Ionic loads each component as it is first used, from its own published build.
      const file = await readFile(join(path.startsWith("/ionic/") ? join(HERE, "node_modules/@ionic/core/dist") : folder, path));
      response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "image/svg+xml", "cache-control": "max-age=3600" }).end(file);
    } catch (error) {
      response.writeHead(404).end(error instanceof Error ? error.message : "");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  phone.address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return server;
}
