// The simulator: one browser page, which shows the app that is in front.

import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const UDID = "3EB00000-0000-4000-8000-000000000001";
export const SCREEN = { x: 0, y: 0, width: 402, height: 874 };
const SAFE_AREA = { top: 62, bottom: 34 };
const USER_AGENT =
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148";

/**
 * Each app's bundle ID is `web.` and its key. One that knows nothing of safe areas starts below the status bar.
 * @type {Record<string, { name: string, native?: boolean, top?: number }>}
 */
export const APPS = {
  ionic: { name: "Ionic" },
  f7: { name: "Framework7" },
  rn: { name: "React Native", native: true },
  wiki: { name: "TiddlyWiki", top: SAFE_AREA.top },
};

function findChromium() {
  for (const name of ["chromium", "chromium-browser", "google-chrome"]) {
    for (const folder of (process.env.PATH ?? "").split(delimiter)) {
      try {
        accessSync(join(folder, name), constants.X_OK);
        return join(folder, name);
      } catch {
        continue;
      }
    }
  }
  throw new Error("chromium is not on PATH");
}

/** @param {string} type @param {string | null} label @param {TreeNode[]} children @returns {TreeNode} */
const view = (type, label, children) => ({ label, value: null, identifier: null, type, frame: SCREEN, traits: [], children });

export const emptyRecord = () => ({
  reads: /** @type {{ at: number, root: TreeNode }[]} */ ([]),
  points: /** @type {object[]} */ ([]),
  input: /** @type {object[]} */ ([]),
  errors: /** @type {string[]} */ ([]),
});

export class Phone {
  /** The key of the app in front, or nothing on the home screen. */
  app = "";
  pid = 100;
  isLoading = false;
  /** What simfast has been told and has sent during this task, and the page's own errors. */
  record = emptyRecord();

  /** @param {import("playwright-core").Page} page @param {import("playwright-core").CDPSession} cdp */
  constructor(page, cdp) {
    this.page = page;
    this.cdp = cdp;
    this.address = "";
  }

  /** @param {string} probe The path of the script that reads the pages. */
  static async start(probe) {
    // A finger that moves 10 points makes no tap on iOS, where Chromium would allow 15.
    const args = ["--disable-gpu", "--disable-quic", "--touch-slop-distance=10", "--overscroll-history-navigation=0"];
    const browser = await chromium.launch({ executablePath: findChromium(), args, handleSIGINT: false, handleSIGTERM: false });
    const page = await browser.newPage({ viewport: SCREEN, isMobile: true, hasTouch: true, userAgent: USER_AGENT });
    const phone = new Phone(page, await page.context().newCDPSession(page));
    await page.addInitScript({ path: probe });
    page.on("pageerror", (error) => phone.record.errors.push(error.message));
    return phone;
  }

  get top() {
    return APPS[this.app]?.top ?? 0;
  }

  /** Starts an app afresh, or shows the home screen. Until it has loaded, reads find it empty. @param {string} app */
  async open(app, screen = "") {
    Object.assign(this, { app, pid: this.pid + 1, isLoading: true });
    await this.page.setViewportSize({ width: SCREEN.width, height: SCREEN.height - this.top });
    await this.cdp.send("Emulation.setSafeAreaInsetsOverride", { insets: this.top ? {} : SAFE_AREA });
    const query = `screen=${screen}&top=${this.top}${APPS[app]?.native ? "&native" : ""}`;
    await this.page.goto(app ? `${this.address}/${app}.html?${query}` : "about:blank", { waitUntil: "commit" });
    this.isLoading = false;
  }

  /** Calls the probe directly, which is quicker than through Playwright. @param {string} call */
  async ask(call) {
    const { result, exceptionDetails } = await this.cdp.send("Runtime.evaluate", { expression: `JSON.stringify(probe.${call})` });
    if (exceptionDetails) throw new Error(result.description);
    return JSON.parse(result.value);
  }

  /** A page that cannot answer is being replaced, and so is busy. @returns {Promise<boolean>} */
  async isBusy() {
    return this.isLoading || this.ask("isBusy()").catch(() => true);
  }

  /** The whole tree, with the views that iOS puts around an app's own. */
  async read() {
    const at = Date.now();
    const app = APPS[this.app];
    const content = !app || this.isLoading ? [] : [await this.ask("tree()")];
    const icons = Object.values(APPS).map(({ name }, place) => ({
      ...view("Icon", name, []),
      frame: { x: 30 + 92 * place, y: 90, width: 68, height: 90 },
    }));
    const views = !app ? icons : app.native ? content : [view("WebView", null, content)];
    const root = view("Other", app?.name ?? " ", [view("Application", null, views)]);
    this.record.reads.push({ at, root });
    return root;
  }

  /** @param {number} x @param {number} y */
  async readPoint(x, y) {
    /** @type {TreeNode} */
    const found = this.isLoading || y < this.top ? view("Application", null, []) : await this.ask(`nodeAt(${x}, ${y})`);
    this.record.points.push({ at: Date.now(), x, y, found });
    return found;
  }

  async stop() {
    await this.page.context().browser()?.close();
  }
}
