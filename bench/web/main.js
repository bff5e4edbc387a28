// Runs the tasks and reports the verdicts. run.sh is the way in.

import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { attempt } from "./attempt.js";
import { buildSite } from "./device/site.js";
import { VERDICTS } from "./judge.js";
import { startRig } from "./rig.js";
import framework7 from "./tasks/framework7.js";
import ionic from "./tasks/ionic.js";
import maestro from "./tasks/maestro.js";
import reactNative from "./tasks/react-native.js";
import wiki from "./tasks/wiki.js";

/** @typedef {Awaited<ReturnType<typeof startRig>>} Rig */

const MAX_FALSE_FAILURES = 0.05;
/** A task spends most of its time waiting, so two fit on two cores. */
const RIGS = 2;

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
const tasks = [...ionic, ...framework7, ...reactNative, ...wiki, ...maestro]
  .map((task) => ({ ...task, name: `${task.at.split("/")[0]}-${task.name}` }))
  .filter((task) => (task.quick || !quick) && task.name.includes(only));
if (!existsSync(program)) refuse(`${program} does not exist`);
if (!tasks.length) refuse(`no task's name has "${only}"`);

// A socket's path must be short, and the system's temporary folder may not be.
const scratch = await mkdtemp("/tmp/simfast-web-");
/** @type {Rig[]} */
const rigs = [];
const waiting = [...tasks];
/** The verdicts of each task that has run. @type {string[][]} */
const results = [];
let isFinishing = false;

/** @param {Rig} rig */
async function runTasks({ phone, simfast }) {
  for (let task; (task = waiting.shift()); ) {
    const { name } = task;
    const findings = await attempt(phone, simfast, task, keep && join(keep, name)).catch((cause) => {
      throw new Error(`the bench broke down in ${name}`, { cause });
    });
    const firsts = VERDICTS.flatMap((verdict) => findings.find((it) => it.verdict === verdict) ?? []);
    for (const { verdict, cause } of firsts) console.log(`${name}  ${verdict}: ${cause}`);
    results.push(firsts.map((it) => it.verdict));
  }
}

/** Prints the totals, and returns whether the run passed. */
function report() {
  /** @param {string} verdict */
  const count = (verdict) => results.filter((it) => it.includes(verdict)).length;
  const right = results.filter((it) => !it.length).length;
  console.log(`\n${right} of ${tasks.length} tasks were right, in ${Math.round(process.uptime())} s. A task can have several faults:`);
  for (const verdict of VERDICTS) console.log(`${String(count(verdict)).padStart(4)} ${verdict.toLowerCase()}`);
  return VERDICTS.every((it) => count(it) <= (it === "false failure" ? tasks.length * MAX_FALSE_FAILURES : 0));
}

/** @param {number} status */
async function finish(status) {
  isFinishing = true;
  waiting.length = 0;
  await Promise.allSettled(rigs.map(({ phone, simfast }) => simfast.stop().then(() => phone.stop())));
  await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  process.exit(status);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => finish(130));

try {
  const site = join(scratch, "site");
  await buildSite(site);
  while (rigs.length < Math.min(RIGS, tasks.length)) rigs.push(await startRig(program, site, join(scratch, String(rigs.length))));
  await Promise.all(rigs.map(runTasks));
  await finish(report() ? 0 : 1);
} catch (error) {
  // An interrupt closes the browsers under the tasks that are running.
  if (!isFinishing) {
    console.error(error);
    await finish(2);
  }
}
