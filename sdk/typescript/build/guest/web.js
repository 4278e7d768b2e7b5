// Runs in the engine: gives it a `fetch`, and what clients expect of the APIs around that.

/**
 * A timer cannot fire while the host is waited for. So the host is told the time that a signal was given.
 * @type {WeakMap<AbortSignal, number>}
 */
const timeouts = new WeakMap();

/** @type {(signal: AbortSignal, sources: (AbortSignal | null | undefined)[]) => AbortSignal} */
function following(signal, sources) {
  const times = sources.flatMap((source) => (source && timeouts.get(source)) ?? []);
  if (times.length > 0) timeouts.set(signal, Math.min(...times));
  return signal;
}

const { abort, timeout } = AbortSignal;
// The engine's own demands a reason.
AbortSignal.abort = (reason) => abort(reason);
// The engine's own takes the list for a signal.
AbortSignal.any = (signals) => {
  const [controller, sources] = [new AbortController(), [...signals]];
  for (const source of sources) {
    if (source.aborted) controller.abort(source.reason);
    else source.addEventListener("abort", () => controller.abort(source.reason));
  }
  return following(controller.signal, sources);
};
AbortSignal.timeout = (ms) => {
  const signal = timeout(ms);
  timeouts.set(signal, Math.min(Math.max(Math.ceil(ms), 1), 2 ** 32 - 1));
  return signal;
};
// The engine's own returns as if it had not thrown.
AbortSignal.prototype.throwIfAborted = function () {
  if (this.aborted) throw this.reason;
};

// The engine's own refuse bytes that are no UTF-8, and keep a byte order mark.
for (const { prototype } of [Request, Response]) {
  prototype.bytes = async function () {
    return new Uint8Array(await this.arrayBuffer());
  };
  prototype.text = async function () {
    return new TextDecoder().decode(await this.arrayBuffer());
  };
  prototype.json = async function () {
    return JSON.parse(await this.text());
  };
}

// The engine's own forgets `redirect`.
globalThis.Request = class Request extends globalThis.Request {
  /**
   * @param {RequestInfo | URL} input
   * @param {RequestInit} [init]
   */
  constructor(input, init) {
    super(input, init);
    const source = input instanceof Request ? input : undefined;
    Object.defineProperty(this, "redirect", { value: init?.redirect ?? source?.redirect ?? "follow" });
    following(this.signal, [init?.signal === undefined ? source?.signal : init.signal]);
  }

  /** @override */
  clone() {
    return new Request(super.clone(), { redirect: this.redirect, signal: this.signal });
  }
};

/**
 * To be called before a script's top level, where a client may keep the `fetch` that it finds.
 * @param {{exported?: {fetch?: (request: Request, timeoutMs?: number) => Promise<Response>}}} host
 */
export function provideFetch(host) {
  globalThis.fetch = async (input, init) => {
    if (!host.exported?.fetch)
      throw new TypeError("fetch works only in desire, reconcile and actions, with an SDK newer than 1.0");
    const request = new Request(input, init);
    return host.exported.fetch(request, timeouts.get(request.signal));
  };
}
