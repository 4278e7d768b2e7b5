import { HostError, Reply, type Connection, type Request } from "homeostat-sdk";
import { expect, test } from "vitest";

import { harnessOf } from "./fixtures.js";

/** Talks in a pass, to a server that sends these and then closes. */
async function turnsOf(talk: (connection: Connection) => void, incoming = [], host = "10.0.0.1") {
  const turns: Request[] = [];
  const harness = harnessOf(
    { desire: (_, pass) => (talk(pass.connect(host, 5432, { timeoutMs: 500 })), []) },
    { probes: [{ protocol: "tcp", to: ["10.0.0.1", "db"], ports: [5432], secrets: ["ca"] }] },
  );
  harness.answer((turn) => {
    turns.push(turn);
    const next = turn.arguments.op === "receive" ? incoming.shift() : "";
    if (next instanceof HostError) throw next;
    return new Reply(0, next);
  });
  await harness.pass();
  return turns;
}

test("each turn names its connection, and bytes go as they are", async () => {
  const turns = await turnsOf((connection) => {
    connection.write("\ufeffé");
    connection.write(Uint8Array.of(255, 0));
    connection.close();
    connection.close();
  });
  const expected = [
    { op: "connect" },
    { op: "send", data: "\ufeffé" },
    { op: "send", data: { base64: "/wA=" } },
    { op: "close" },
  ];
  expect(turns).toEqual(
    expected.map((turn) => ({
      type: "extension",
      name: "stream",
      timeoutMs: 500,
      arguments: { id: 1, host: "10.0.0.1", port: 5432, ...turn },
    })),
  );
});

test("reads are buffered, and a timeout loses nothing", async () => {
  const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes.buffer);
  const incoming = ["on", new HostError("Timeout", "slow"), "e\r\ntwo\nab", "cde"];
  const turns = await turnsOf((connection) => {
    expect(() => connection.readLine()).toThrow("slow");
    expect([connection.readLine(), connection.readLine()]).toEqual(["one", "two"]);
    expect(text(connection.read(3))).toBe("abc");
    expect(() => connection.read(3)).toThrow("10.0.0.1:5432 ended after 2 of 3 bytes");
    expect(() => connection.readLine()).toThrow("ended before a whole line");
    expect([connection.readSome(), connection.readSome()].map(text)).toEqual(["de", ""]);
  }, incoming);
  expect(turns).toHaveLength(8);
});

test.each([
  ["10.0.0.1", { ca: "ca", serverName: "db" }, { ca: "ca", serverName: "db" }],
  ["db", { ca: "ca", serverName: "db" }, { ca: "ca" }],
  ["db", undefined, {}],
])("TLS to %s with %j asks for %j", async (host, given, asked) => {
  const [, turn] = await turnsOf((connection) => connection.startTls(given), [], host);
  expect([turn.arguments.op, turn.tls]).toEqual(["startTls", asked]);
});

test("plain bytes cannot pass for those that came over TLS", async () => {
  const talk = (connection: Connection) => (connection.readLine(), connection.startTls());
  await expect(turnsOf(talk, ["go ahead\nmore\n"])).rejects.toThrow("has unread bytes");
});

test("a connection outside the manifest is refused", async () => {
  await expect(turnsOf(() => {}, [], "10.0.0.2")).rejects.toMatchObject({ reason: "Denied" });
});
