// Sets ten goals for a model that has read only the skill, and counts its calls and tokens.
// Usage: node bench/web/trial.js FOLDER path/to/simfast. Then tell the model to follow FOLDER/README.md.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { prepare } from "./attempt.js";
import { buildSite } from "./device/site.js";
import goals from "./goals.js";
import { shortfall } from "./judge.js";
import { startRig } from "./rig.js";

const README = `Read SKILL.md. In this folder, ./simfast is the program that it describes. The simulator is yours, so claim none.
Run ./next for a task, carry it out with ./simfast alone, and run ./next again when it is done or you give up.
`;

const [folder, program] = process.argv.slice(2).map((it) => resolve(it));
if (!folder || !program) throw new Error("usage: node bench/web/trial.js FOLDER path/to/simfast");
const scratch = await mkdtemp("/tmp/simfast-trial-");
await buildSite(join(scratch, "site"));
const { phone, simfast } = await startRig(program, join(scratch, "site"), join(scratch, "home"));
const [calls, answers, socket] = ["calls", "answers", "sock"].map((it) => join(scratch, it));

/** @param {string} text */
const quoted = (text = "") => `'${text.replaceAll("'", String.raw`'\''`)}'`;
const variables = Object.entries({ ...simfast.env, SIMFAST_FORMAT: "" }).map(([name, value]) => `${name}=${quoted(value)}`);
const files = {
  "README.md": README,
  "SKILL.md": execFileSync(program, ["skill"]),
  simfast: `#!/bin/bash\necho "\${*//$'\\n'/ }" >> ${calls}\n${variables.join(" ")} ${quoted(program)} "$@" 2>&1 | tee -a ${answers}\nexit "\${PIPESTATUS[0]}"\n`,
  next: `#!/bin/sh\ncurl -sS --unix-socket ${socket} http://trial/\n`,
};
await mkdir(folder, { recursive: true });
for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text, { mode: 0o755 });

const server = createServer().listen(socket);
const total = { done: 0, calls: 0, tokens: 0 };
let [, response] = await once(server, "request");
for (const [place, goal] of goals.entries()) {
  const task = { ...goal, name: goal.goal, run: [] };
  await prepare(phone, simfast, task);
  await Promise.all([calls, answers].map((it) => writeFile(it ?? "", "")));
  response.end(`Task ${place + 1} of ${goals.length}: ${goal.goal}\n`);
  [, response] = await once(server, "request");
  const [asked = "", said = ""] = await Promise.all([calls, answers].map((it) => readFile(it ?? "", "utf8")));
  const [lack, count, tokens] = [await shortfall(phone, task), asked.split("\n").length - 1, countTokens(said)];
  console.log(`${place + 1}. ${lack ?? "done"}: ${count} calls, ${tokens} tokens\n${asked}`);
  Object.assign(total, { done: total.done + Number(!lack), calls: total.calls + count, tokens: total.tokens + tokens });
  await simfast.stop();
}
console.log(`${total.done} of ${goals.length} done, in ${total.calls} calls and ${total.tokens} tokens of answers`);
response.end("That was the last task.\n");
await phone.stop();
await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
process.exit(0);
