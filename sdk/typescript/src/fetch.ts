// The global `fetch`, over the host's probes.

import { bytesOf, textOf } from "./bytes.js";
import { HostError } from "./failure.js";
import type { Host } from "./pass.js";
import type { Reply } from "./request.js";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 20;
const WITHOUT_BODY = [204, 205, 304];

/** Those that the host refuses, and `accept-encoding`, since not every compression can be undone here. */
const UNSENT_HEADERS = [
  "accept-encoding",
  "connection",
  "content-length",
  "host",
  "transfer-encoding",
  "upgrade",
  "x-forwarded-host",
  "x-http-method",
  "x-http-method-override",
  "x-method-override",
  "x-original-url",
  "x-rewrite-url",
];
const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type"];
const LOGIN_HEADERS = ["authorization", "cookie", "proxy-authorization"];

interface Hop {
  method: string;
  url: URL;
  headers: [string, string][];
  body: Uint8Array;
}

/** What `fetch` has rejected with in place of a `HostError`. */
const causes = new WeakMap<object, HostError>();

/** The host's error behind a rejection of `fetch`, so that a pass which lets it through fails with that reason. */
export function causeOf(thrown: unknown): HostError | undefined {
  return causes.get(thrown as object);
}

/** `timeoutMs` is that of the request's signal, whose own timer cannot fire while the host is waited for. */
export async function fetchThrough(host: Host, request: Request, timeoutMs?: number): Promise<Response> {
  const headers: [string, string][] = [];
  request.headers.forEach((value, name) => headers.push([name, value]));
  const body = new Uint8Array(await request.arrayBuffer());
  let hop: Hop = { method: request.method, url: new URL(request.url), headers, body };

  for (let redirects = 0; ; redirects++) {
    request.signal.throwIfAborted();
    const reply = send(host, hop, redirects > 0 && !SAFE_METHODS.includes(request.method), timeoutMs);
    const location = REDIRECTS.includes(reply.code) ? reply.header("location") : undefined;
    if (location === undefined || request.redirect === "manual") return responseTo(hop, reply, redirects > 0);
    const place = hop.url.origin + hop.url.pathname;
    if (request.redirect === "error") throw new TypeError(`${place} redirects, and redirect is "error"`);
    if (redirects === MOST_REDIRECTS) throw new TypeError(`${place} redirects too often`);
    hop = redirected(hop, reply.code, new URL(location, hop.url));
  }
}

const withoutFragment = (url: URL) => url.href.replace(/#.*/, "");

/** `followsChange` says that an earlier hop may have taken effect. */
function send(host: Host, hop: Hop, followsChange: boolean, timeoutMs?: number): Reply {
  const { method, url, headers, body } = hop;
  const sent = headers.filter(([name]) => !UNSENT_HEADERS.includes(name.replaceAll("_", "-")));
  try {
    return host.probe({
      type: "http",
      method,
      url: withoutFragment(url),
      headers: Object.fromEntries(sent),
      // Text is easier on a test's `answer`.
      body: textOf(body) ?? body,
      expect: REDIRECTS,
      ...(timeoutMs !== undefined && { timeoutMs }),
    });
  } catch (thrown) {
    if (!(thrown instanceof HostError)) throw thrown;
    const { reason, message, maybeApplied } = thrown;
    const cause = new HostError(reason, message, maybeApplied || followsChange);
    const error = reason === "Timeout" ? new DOMException(message, "TimeoutError") : new TypeError(message);
    causes.set(error, cause);
    throw Object.assign(error, { cause });
  }
}

/** By the rules of the Fetch standard. */
function redirected({ method, url: from, headers, body }: Hop, code: number, url: URL): Hop {
  const turnsToGet = code === 303 ? method !== "GET" && method !== "HEAD" : code < 303 && method === "POST";
  const dropped = [...(turnsToGet ? BODY_HEADERS : []), ...(url.origin === from.origin ? [] : LOGIN_HEADERS)];
  const kept = { url, headers: headers.filter(([name]) => !dropped.includes(name)) };
  return turnsToGet ? { ...kept, method: "GET", body: new Uint8Array() } : { ...kept, method, body };
}

async function responseTo({ method, url }: Hop, reply: Reply, isRedirected: boolean): Promise<Response> {
  const body = method === "HEAD" || WITHOUT_BODY.includes(reply.code) ? null : await decompressed(reply);
  // `Headers` holds one character for each byte.
  const spelled = (value: string) => Array.from(bytesOf(value), (byte) => String.fromCharCode(byte)).join("");
  const headers = new Headers(reply.headers.map(([name, value]): [string, string] => [name, spelled(value)]));
  if (body) headers.set("content-length", String(body.length));
  // The constructor takes no `url`, and the engine has no `clone`.
  const make = (): Response =>
    Object.defineProperties(new Response(body as BodyInit | null, { status: reply.code, headers }), {
      url: { value: withoutFragment(url) },
      redirected: { value: isRedirected },
      clone: { value: make },
    });
  return make();
}

/** A store may hold an object compressed, and send it so unasked. */
async function decompressed(reply: Reply): Promise<Uint8Array> {
  const format = reply.header("content-encoding")?.toLowerCase();
  if ((format !== "gzip" && format !== "deflate") || reply.body.length === 0) return reply.body;
  const stream = new Response(reply.body as BodyInit).body?.pipeThrough(new DecompressionStream(format));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
