// Gives a flow's scripts Maestro's globals. Its value is a function, which `scripts.rs` calls once.

/**
 * @typedef {object} Job
 * @property {string} source
 * @property {"check" | "expression" | "file"} kind
 * @property {Record<string, string>} env
 * @property {string | null} copied
 */

(
  /**
   * @param {(name: string, json: string) => string} host
   * @param {string} platform
   * @returns {(job: string) => string}
   */
  function (host, platform) {
    const { parse, stringify } = JSON;
    /** @type {Record<string, unknown>} */
    const globals = globalThis;

    /** @type {(name: string, ...values: unknown[]) => unknown} */
    const call = (name, ...values) => {
      const answer = parse(host(name, stringify(values)));
      if (answer.error) throw new Error(answer.error);
      return answer.value;
    };

    /** @type {(member: (name: string) => unknown) => object} */
    const anyMember = (member) => new Proxy({}, { get: (_, name) => member(String(name)) });

    /** @type {(method: string) => (url: unknown, options?: {method?: string}) => unknown} */
    const send = (method) => (url, options) =>
      call("http", method || options?.method || "GET", String(url), options ?? {});

    /** @type {(...values: unknown[]) => void} */
    const log = (...values) => {
      call("log", values.map(String).join(" "));
    };

    /** @type {(provider: string) => (...values: unknown[]) => unknown} */
    const fake =
      (provider) =>
      (...values) =>
        values.length > 0
          ? call("faker", "", provider, ...values)
          : anyMember((name) => (/** @type {unknown[]} */ ...rest) => call("faker", provider, name, ...rest));

    const own = {
      output: {},
      maestro: { platform, copiedText: /** @type {string | null} */ (null) },
      json: (/** @type {string} */ text) => {
        try {
          return parse(text);
        } catch {
          throw new SyntaxError("json() was given no JSON; if it is a response's body, check its `ok` first");
        }
      },
      relativePoint: (/** @type {number} */ x, /** @type {number} */ y) =>
        `${Math.ceil(x * 100)}%,${Math.ceil(y * 100)}%`,
      console: { log, info: log, warn: log, error: log, debug: log },
      faker: anyMember(fake),
      http: { get: send("GET"), post: send("POST"), put: send("PUT"), delete: send("DELETE"), request: send("") },
    };
    Object.assign(globals, own);
    // A name that nothing defines is then `undefined`, as `${USER || "guest"}` needs.
    Object.setPrototypeOf(globals, new Proxy(Object.prototype, { has: () => true }));

    const showOutput = () => {
      try {
        call("output", globals.output);
      } catch {
        // A cycle or a BigInt has no JSON, and that is no fault of the script.
      }
    };

    /** @type {string[]} */
    let variables = [];
    return (json) => {
      /** @type {Job} */
      const job = parse(json);
      variables.forEach((name) => Reflect.deleteProperty(globals, name));
      variables = Object.keys(job.env).filter((name) => !Object.hasOwn(own, name));
      variables.forEach((name) => Reflect.set(globals, name, job.env[name]));
      own.maestro.copiedText = job.copied;
      // An expression keeps its `var` for later ones, as flows for Maestro's first engine expect.
      const source = {
        check: `(function () {${job.source}\n}); ""`,
        expression: job.source,
        file: `(function () {"use strict"; ${job.source}\n})(); ""`,
      }[job.kind];
      try {
        return stringify({ value: String((0, eval)(source)).toWellFormed() });
      } catch (error) {
        const line = error instanceof Error && /<input>:(\d+)/.exec(error.stack ?? "")?.[1];
        const place = line && job.source.includes("\n") ? `line ${line}: ` : "";
        return stringify({ error: place + String(error ?? "out of memory").toWellFormed() });
      } finally {
        if (job.kind !== "check" && job.source.includes("output")) showOutput();
      }
    };
  }
);
