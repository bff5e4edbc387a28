// What the page knows of the simulators, kept up to date from the server's updates.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{code: string, message: string}} Failure
 *
 * @typedef {object} Status
 * @property {string} udid With its host, if it has one.
 * @property {string | null} host
 * @property {string} name
 * @property {string} runtime
 * @property {string} state
 * @property {number} queued
 * @property {string | null} holder
 * @property {string | null} note
 * @property {string} timeline Differs after a new boot or a new supervisor.
 * @property {{step: string, agent: string | null, elapsed_ms: number} | null} doing
 * @property {{step: string | null, message: string, age_s: number} | null} last_error
 *
 * @typedef {object} Entry
 * @property {string} udid
 * @property {number | null} number Null for events that were lost.
 * @property {string} time
 * @property {string | null} agent
 * @property {string} result
 * @property {string | null} step
 * @property {string} message
 * @property {number | null} duration_ms
 * @property {{from: Point, to: Point | null}[]} touches
 * @property {number | null} screen_before
 * @property {number | null} screen_after
 *
 * @typedef {object} Simulator
 * @property {number} machine
 * @property {Status} status
 * @property {Entry[]} entries
 * @property {string | null} picture
 * @property {string | null} whyNoPicture
 * @property {Map<number, string>} pictures Of what steps left, by their numbers.
 *
 * @typedef {{host: string | null, hasAnswered: boolean, outage: Failure | null}} Machine
 *
 * @typedef {{kind: "hosts", hosts: (string | null)[]}} HostsUpdate
 * @typedef {{kind: "news", machine: number, simulators: Status[], events: Entry[]}} NewsUpdate
 * @typedef {{kind: "outage", machine: number, error: Failure}} OutageUpdate
 * @typedef {{kind: "picture", udid: string, jpeg?: string, shows?: number | null, why_not?: string}} PictureUpdate
 */

const MOST_ENTRIES = 500;
const MOST_PICTURES = 40;

export const fleet = {
  /** Whether `simfast watch` itself has stopped answering. */
  isCutOff: false,
  /** @type {Machine[]} */
  machines: [],
  /** @type {Map<string, Simulator>} */
  simulators: new Map(),
  /** What became of a simulator whose steps are gone, by its UDID. @type {Map<string, string>} */
  endings: new Map(),
};

/** @param {HostsUpdate | NewsUpdate | OutageUpdate | PictureUpdate} update */
export function apply(update) {
  fleet.isCutOff = false;
  if (update.kind === "hosts") {
    fleet.machines = update.hosts.map((host) => ({ host, hasAnswered: false, outage: null }));
  } else if (update.kind === "picture") {
    applyPicture(update);
  } else {
    const outage = update.kind === "outage" ? update.error : null;
    Object.assign(fleet.machines[update.machine] ?? {}, { hasAnswered: true, outage });
    if (update.kind === "news") applyNews(update);
  }
}

/**
 * Whether what is shown of it may be out of date.
 * @param {Simulator} simulator
 */
export function isStale(simulator) {
  return fleet.isCutOff || Boolean(fleet.machines[simulator.machine]?.outage);
}

/** @param {NewsUpdate} update */
function applyNews({ machine, simulators, events }) {
  for (const [udid, known] of fleet.simulators) {
    const now = simulators.find((it) => it.udid === udid);
    if (known.machine !== machine || now?.timeline === known.status.timeline) continue;
    const what = now ? "or its supervisor restarted" : "was shut down";
    const time = new Date().toLocaleTimeString([], { hourCycle: "h23" });
    fleet.endings.set(udid, `${known.status.name} ${what} at about ${time}, so its earlier steps are gone.`);
    fleet.simulators.delete(udid);
  }
  for (const status of simulators) {
    /** @type {Simulator} */
    const blank = { machine, status, entries: [], picture: null, whyNoPicture: null, pictures: new Map() };
    const simulator = Object.assign(fleet.simulators.get(status.udid) ?? blank, { status });
    if (status.state === "cold") simulator.picture = null;
    fleet.simulators.set(status.udid, simulator);

    // A page that was hidden is sent again what it has.
    const known = simulator.entries.at(-1)?.number ?? -1;
    const own = events.filter((entry) => entry.udid === status.udid);
    const hasOverlap = own.some((entry) => entry.number !== null && entry.number <= known);
    simulator.entries.push(...own.filter((it) => (it.number === null ? !hasOverlap : it.number > known)));
    simulator.entries.splice(0, simulator.entries.length - MOST_ENTRIES);
  }
}

/** @param {PictureUpdate} update */
function applyPicture({ udid, jpeg, shows, why_not }) {
  const simulator = fleet.simulators.get(udid);
  if (!simulator) return;
  simulator.whyNoPicture = why_not ?? null;
  if (jpeg) simulator.picture = `data:image/jpeg;base64,${jpeg}`;
  if (shows && simulator.picture && !why_not) {
    simulator.pictures.set(shows, simulator.picture);
    const surplus = [...simulator.pictures.keys()].slice(0, -MOST_PICTURES);
    surplus.forEach((id) => simulator.pictures.delete(id));
  }
}
