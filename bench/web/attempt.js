// Runs one task from its start to its verdicts.

import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyRecord } from "./device/phone.js";
import { judgeListing, judgeTouches, shortfall } from "./judge.js";

/** @typedef {import("./device/phone.js").Phone} Phone */
/** @typedef {import("./simfast.js").Simfast} Simfast */
/** @typedef {import("./judge.js").Finding} Finding */

/** The codes with which a step is refused or found untrue. Any other failure is a breakdown, and no refusal. */
const REFUSALS = /^(not_found|off_screen|ambiguous|stale_index|covered|disabled|not_verified|assertion_failed|timeout|unsupported)$/;

/** Each task has a new supervisor, so that nothing that simfast learns in one helps in the next. @param {Phone} phone @param {Simfast} simfast @param {Task} task */
export async function prepare(phone, simfast, task) {
  const [app = "", screen] = task.at.split("/");
  await rm(simfast.runtimeDir, { recursive: true, force: true });
  phone.record = emptyRecord();
  await phone.open(screen ? app : "", screen);
  if (screen) await phone.page.waitForFunction(() => window.app);
  const [warmed] = await Promise.all([simfast.run(["warm"]), phone.page.evaluate(() => window.probe.rest())]);
  if (!warmed.ok) throw new Error(`simfast did not start: ${warmed.error?.message}`);
}

/** Puts an index in the place of `<Label>`, or gives null if the listing has no such element. @param {string} command @param {Listed[]} listing */
function withIndex(command, listing) {
  const [mark, label = "", nth = 1] = /<(.*?)(?: (\d))?>/.exec(command) ?? [];
  if (!mark) return command;
  const element = listing.filter((it) => it.label?.includes(label) || it.type === label)[Number(nth) - 1];
  return element ? command.replace(mark, String(element.index)) : null;
}

/** @param {Phone} phone @param {Task} task @param {Answer} answer @param {boolean} isLast @returns {Promise<Finding[]>} */
async function judgeOutcome(phone, task, answer, isLast) {
  const lacking = await shortfall(phone, task);
  const said = (answer.error?.message ?? answer.steps?.at(-1)?.message ?? "").replace(/\s+/g, " ");
  if (answer.ok) {
    const cause = lacking ?? (task.fails === "must" && "the last step had to fail");
    return cause ? [{ verdict: "FALSE SUCCESS", cause: `${cause}, but simfast said: ${said}` }] : [];
  }
  const stepsDone = answer.steps?.filter((it) => it.ok && !it.skipped).length ?? 0;
  const isLastStep = isLast && stepsDone === (task.flow ?? (task.run.at(-1) ?? "").split("; ")).length - 1;
  if (!task.fails || !isLastStep || !REFUSALS.test(answer.error?.code ?? "")) {
    return [{ verdict: "false failure", cause: `${answer.error?.code}: ${said}` }];
  }
  // The steps before the refusal were said to have worked.
  return task.fails === "must" && lacking ? [{ verdict: "FALSE SUCCESS", cause: lacking }] : [];
}

/** @param {Phone} phone @param {Simfast} simfast @param {object} account @param {string} folder */
async function keep(phone, simfast, account, folder) {
  const { reads, points, input, errors } = phone.record;
  const page = await phone.page.evaluate(() => ({ landings: window.probe.landings, did: window.app?.did }));
  const files = { commands: account, tree: { elements: [reads.at(-1)?.root] }, points, touches: { ...page, errors, input } };
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, `${name}.json`), JSON.stringify(content, null, 1));
  await cp(simfast.runtimeDir, join(folder, "log"), { recursive: true, filter: (path) => !/\.(sock|lock)$/.test(path) });
  await phone.page.screenshot({ path: join(folder, "screen.png") });
}

/** @param {Phone} phone @param {Simfast} simfast @param {Task} task @param {string} [folder] Where to keep the evidence. */
export async function attempt(phone, simfast, task, folder) {
  await prepare(phone, simfast, task);
  /** @type {Finding[]} */
  const findings = [];
  /** @type {object[]} */
  const commands = [];
  /** @type {Answer} */
  let answer = { ok: true, error: null };
  // Another agent asks, so that the task's own indexes keep their meaning.
  const listAgain = async () => {
    const { record } = phone;
    phone.record = emptyRecord();
    const again = await simfast.run(["see"], "judge");
    phone.record = record;
    return again.screen?.elements ?? [];
  };

  let done = 0;
  for (const written of task.run) {
    done++;
    if (written.startsWith("!")) {
      await phone.page.evaluate((name) => (window.app.news[name]?.(), window.probe.rest()), written.slice(1));
      continue;
    }
    const command = withIndex(written, answer.screen?.elements ?? []);
    answer = command ? await simfast.command(command) : { ok: false, error: { code: "unlisted", message: `the listing lacks the target of ${written}` } };
    commands.push({ command, answer });
    findings.push(...(await judgeListing(phone, answer, listAgain)));
    if (!answer.ok) break;
  }
  if (task.flow && answer.ok) {
    answer = await simfast.flow(`web.${task.at.split("/")[0]}`, task.flow);
    commands.push({ command: task.flow, answer });
  }
  findings.push(...(await judgeTouches(phone, task)), ...(await judgeOutcome(phone, task, answer, done === task.run.length)));

  await simfast.stop();
  if (folder) await keep(phone, simfast, { task, findings, commands }, folder);
  return findings;
}
