// Runs the tasks and reports the verdicts. run.sh is the way in.

import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { attempt } from "./attempt.js";
import { serveCompanion } from "./device/companion.js";
import { Phone } from "./device/phone.js";
import { buildSite, serveSite } from "./device/site.js";
import { VERDICTS } from "./judge.js";
import { Simfast } from "./simfast.js";
import framework7 from "./tasks/framework7.js";
import ionic from "./tasks/ionic.js";
import reactNative from "./tasks/react-native.js";
import wiki from "./tasks/wiki.js";

const MAX_FALSE_FAILURES = 0.05;

/** @param {string} why @returns {never} */
function refuse(why) {
  console.error(`${why}\nusage: bench/web/run.sh [--quick] [--only WORD] [--keep DIR] [path/to/simfast]`);
  process.exit(2);
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      options: { quick: { type: "boolean" }, only: { type: "string" }, keep: { type: "string" } },
      allowPositionals: true,
    });
    return { ...values, program: resolve(positionals[0] ?? fileURLToPath(new URL("../../target/debug/simfast", import.meta.url))) };
  } catch (error) {
    return refuse(String(error));
  }
}

const { quick, only = "", keep, program } = readArguments();
const tasks = [...ionic, ...framework7, ...reactNative, ...wiki]
  .map((task) => ({ ...task, name: `${task.at.split("/")[0]}-${task.name}` }))
  .filter((task) => (task.quick || !quick) && task.name.includes(only));
if (!existsSync(program)) refuse(`${program} does not exist`);
if (!tasks.length) refuse(`no task's name has "${only}"`);

/** Returns whether the run passed. @param {Phone} phone */
async function runTasks(phone) {
  const began = Date.now();
  const counts = { right: 0, ...Object.fromEntries(VERDICTS.map((it) => [it, 0])) };
  /** @type {Record<string, number>} */
  const tally = counts;
  for (const task of tasks) {
    const findings = await attempt(phone, simfast, task, keep && join(keep, task.name)).catch((error) => {
      throw new Error(`the bench broke down in ${task.name}`, { cause: error });
    });
    const firsts = VERDICTS.flatMap((verdict) => findings.find((it) => it.verdict === verdict) ?? []);
    for (const { verdict } of firsts) tally[verdict] = (tally[verdict] ?? 0) + 1;
    for (const { verdict, cause } of firsts) console.log(`${task.name}  ${verdict}: ${cause}`);
    if (!firsts.length) counts.right++;
  }
  console.log(`\n${tasks.length} tasks in ${Math.round((Date.now() - began) / 1000)} s; a task can have several faults`);
  for (const [verdict, count] of Object.entries(tally)) console.log(`${String(count).padStart(4)} ${verdict.toLowerCase()}`);
  return VERDICTS.every((it) => (tally[it] ?? 0) <= (it === "false failure" ? tasks.length * MAX_FALSE_FAILURES : 0));
}

// A socket's path must be short, and the system's temporary folder may not be.
const home = await mkdtemp("/tmp/simfast-web-");
const simfast = new Simfast(program, home);
/** @type {Phone | undefined} */
let phone;

/** @param {number} status */
async function finish(status) {
  await simfast.stop();
  await phone?.stop();
  await rm(home, { recursive: true, force: true });
  process.exit(status);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => finish(130));

try {
  const site = join(home, "site");
  await buildSite(site);
  phone = await Phone.start(join(site, "probe.js"));
  await serveSite(phone, site);
  await serveCompanion(phone, join(home, "companion.sock"));
  await writeFile(join(home, "address"), phone.address);
  await finish((await runTasks(phone)) ? 0 : 1);
} catch (error) {
  console.error(error);
  await finish(2);
}
