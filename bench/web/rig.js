// One simulator and one simfast that drives it. Rigs share nothing, so several can run tasks at once.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { serveCompanion } from "./device/companion.js";
import { Phone } from "./device/phone.js";
import { serveSite } from "./device/site.js";
import { Simfast } from "./simfast.js";

/** @param {string} program @param {string} site The folder of the built apps. @param {string} home */
export async function startRig(program, site, home) {
  await mkdir(home);
  const phone = await Phone.start(join(site, "probe.js"));
  await serveSite(phone, site);
  await serveCompanion(phone, join(home, "companion.sock"));
  await writeFile(join(home, "address"), phone.address);
  return { phone, simfast: new Simfast(program, home) };
}
