// What a pass saw, in the forms that the suite compares.

import { HostError, type Change, type Metadata, type Pass, type Reply, type Request } from "homeostat-sdk";
import { ConfigMap, Pod, Secret } from "homeostat-sdk/kinds";

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const names = (objects: { metadata: Metadata }[]) => objects.map(({ metadata }) => metadata.name);
const hostError = ({ reason, message, maybeApplied }: HostError) => ({ reason, message, maybeApplied });

function reply({ code, headers, body, errorOutput }: Reply) {
  return { code, headers, body: hex(body), errorOutput: hex(errorOutput) };
}

function orRefusal(ask: () => unknown) {
  try {
    return ask() ?? null;
  } catch (error) {
    if (error instanceof HostError) return hostError(error);
    throw error;
  }
}

export function change(change: Change) {
  const { target, state, outdated } = change;
  return {
    target: { ...target, namespace: target.namespace ?? null },
    state,
    outdated,
    detail: detail(change),
  };
}

function detail(change: Change) {
  switch (change.state) {
    case "drifted":
      return change.drift.map(({ path, desired = null, actual = null, manager = null }) => ({
        path,
        desired,
        actual,
        manager,
      }));
    case "foreign":
      return change.owner;
    case "blocked":
      return hostError(change.error);
    case "extension":
      return { name: change.name, arguments: change.arguments };
    default:
      return null;
  }
}

export function observe(pass: Pass) {
  for (const level of ["debug", "info", "warn", "error"] as const) pass.log(level, `${level} line`);
  return {
    found: pass.get(ConfigMap, "present") ?? null,
    absent: pass.get(ConfigMap, "absent") ?? null,
    refused: orRefusal(() => pass.get(Secret, "token", "other")),
    listed: names(pass.find(ConfigMap, { labels: "app=a" })),
    everywhere: names(pass.find(Secret, { namespace: "*" })),
    children: names(pass.children(ConfigMap)),
    outcomes: pass.lastOutcomes().map((outcome) => ({
      label: outcome.label,
      reply: outcome.reply ? reply(outcome.reply) : null,
      error: outcome.error ? hostError(outcome.error) : null,
    })),
    nowMs: pass.now().getTime(),
    random: hex(pass.randomBytes(8)),
  };
}

export function probe(pass: Pass) {
  const bytes = Uint8Array.of(0x00, 0xff);
  const requests: Request[] = [
    {
      type: "http",
      method: "POST",
      url: "http://web.ns.svc/ask",
      headers: { "x-trial": "1" },
      body: bytes,
      timeoutMs: 1500,
      expect: [200, 404],
      credentials: { secret: "token", as: "bearer" },
    },
    {
      type: "tcp",
      host: "10.0.0.1",
      port: 6379,
      send: "PING",
      until: { text: "\r\n" },
      tls: { ca: "token" },
    },
    { type: "exec", pod: pass.target(Pod, "p"), container: "main", command: ["cat", "-"], stdin: bytes },
    { type: "extension", name: "future", arguments: { a: 1 } },
  ];
  return requests.map((request) => orRefusal(() => reply(pass.probe(request))));
}

// This puts a seeded generator in the snapshot, which must not be the one that passes use.
Math.random();

export function chance() {
  return {
    random: String(Math.random()),
    secure: hex(crypto.getRandomValues(new Uint8Array(16))),
    uuid: crypto.randomUUID(),
    clockMs: Date.now(),
  };
}
