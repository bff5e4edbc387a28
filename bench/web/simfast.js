// Runs the program under test, with a home and a supervisor of its own.

import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const STAND_INS = fileURLToPath(new URL("bin", import.meta.url));
const DEADLINE_MS = 90_000;

export class Simfast {
  /** @param {string} program @param {string} home */
  constructor(program, home) {
    this.program = program;
    this.runtimeDir = join(home, "run");
    this.env = {
      HOME: home,
      PATH: STAND_INS + delimiter + process.env.PATH,
      SIMFAST_COMPANION: join(STAND_INS, "idb_companion"),
      SIMFAST_RUNTIME_DIR: this.runtimeDir,
      SIMFAST_NO_DOWNLOAD: "1",
      SIMFAST_FORMAT: "json",
      SIMFAST_LOG: "debug",
    };
  }

  /** @param {string[]} args @returns {Promise<Answer>} */
  run(args, agent = "agent") {
    const options = { env: { ...this.env, SIMFAST_AGENT: agent }, timeout: DEADLINE_MS };
    return new Promise((resolve) =>
      execFile(this.program, args, options, (error, stdout, stderr) => {
        try {
          resolve({ ...JSON.parse(stdout), ok: !error });
        } catch {
          resolve({ ok: false, error: { code: "no_answer", message: `no answer: ${stderr || error?.message}` } });
        }
      }),
    );
  }

  /** Runs a task's command: one step as the shell would split it, or several as a `do`. @param {string} command */
  command(command) {
    const words = (command.match(/"[^"]*"|\S+/g) ?? []).map((it) => it.replace(/^"(.*)"$/, "$1"));
    return this.run(command.includes("; ") ? ["do", ...command.split("; ")] : words);
  }

  /** Runs a Maestro flow, and answers as a `do` would. @param {string} app @param {string[]} commands @returns {Promise<Answer>} */
  async flow(app, commands) {
    const file = join(this.runtimeDir, "flow.yaml");
    await writeFile(file, `appId: ${app}\n---\n${commands.map((it) => `- ${it}\n`).join("")}`);
    const { ok, error, flows } = await this.run(["test", file, "--optional-timeout", "2s"]);
    return { ok, error: flows?.[0]?.error ?? error, steps: flows?.[0]?.attempts[0]?.steps };
  }

  stop() {
    return this.run(["stop", "--all"]);
  }
}
