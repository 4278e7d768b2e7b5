import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

import { HostError, Reply, type Request } from "homeostat-sdk";
import { failureOf } from "homeostat-sdk/component";
import { expect, onTestFinished, test } from "vitest";

import { harnessOf } from "./fixtures.js";

const probes = [{ protocol: "http", to: ["a", "b"] }];
const redirect = (code: number, location: string) =>
  new Reply(code, "", { headers: [["Location", location]] });

/** Fetches in a pass. The last of the replies repeats. */
async function fetched(url: string, init: RequestInit, ...replies: Reply[]) {
  const sent: Request[] = [];
  let response;
  const harness = harnessOf({ desire: async () => ((response = await fetch(url, init)), []) }, { probes });
  harness.answer((request) => replies[Math.min(sent.push(request), replies.length) - 1]);
  await harness.pass();
  return { sent, response };
}

test("a request goes without what the host reserves, and its response has the body's own length", async () => {
  const headers = { "X-Trial": "1", Host: "b", X_Original_Url: "/", "Accept-Encoding": "br" };
  const reply = new Reply(201, '{"a": 1}', {
    headers: Object.entries({ "content-length": "99", "x-sign": "☃" }),
  });
  const { sent, response } = await fetched("http://a/x?y#z", { method: "POST", headers, body: "é" }, reply);
  expect(sent).toEqual([
    {
      type: "http",
      method: "POST",
      url: "http://a/x?y",
      headers: { "content-type": "text/plain;charset=UTF-8", "x-trial": "1" },
      body: "é",
      expect: [301, 302, 303, 307, 308],
    },
  ]);
  expect(response).toMatchObject({ status: 201, url: "http://a/x?y", redirected: false });
  expect(Object.fromEntries(response.headers)).toEqual({ "content-length": "8", "x-sign": "\xe2\x98\x83" });
  expect([response.clone().url, await response.json()]).toEqual(["http://a/x?y", { a: 1 }]);
});

test.each([
  ["HEAD", 200],
  ["GET", 204],
  ["GET", 304],
])("the response to a %s with %i has no body", async (method, code) => {
  const reply = new Reply(code, "", { headers: [["content-length", "9"]] });
  const { response } = await fetched("http://a/", { method }, reply);
  expect([response.body, response.headers.get("content-length")]).toEqual([null, "9"]);
});

test("a body that comes compressed is undone", async () => {
  const reply = new Reply(200, gzipSync("plain"), { headers: [["Content-Encoding", "gzip"]] });
  expect(await (await fetched("http://a/", {}, reply)).response.text()).toBe("plain");
});

test.each([
  [302, "POST", "/next", "GET", ["authorization"]],
  [302, "PUT", "/next", "PUT", ["authorization", "content-type"]],
  [303, "PUT", "http://b/next", "GET", []],
  [307, "POST", "http://a:81/next", "POST", ["content-type"]],
])("a %i after %s leads to %s by %s, with %j", async (code, first, location, method, headers) => {
  const init = { method: first, headers: { authorization: "mine" }, body: "one" };
  const { sent, response } = await fetched("http://a/", init, redirect(code, location), new Reply(200));
  const url = new URL(location, "http://a/").href;
  expect(sent[1]).toMatchObject({ method, url, body: method === "GET" ? "" : "one" });
  expect(Object.keys(sent[1].headers)).toEqual(headers);
  expect(response).toMatchObject({ status: 200, url, redirected: true });
});

test("a redirect is followed only as asked, within the manifest, and not for ever", async () => {
  const again = redirect(302, "/again");
  expect((await fetched("http://a/", { redirect: "manual" }, again)).response.status).toBe(302);
  await expect(fetched("http://a/", { redirect: "error" }, again)).rejects.toThrow("http://a/ redirects");
  await expect(fetched("http://a/", {}, again)).rejects.toThrow("too often");
  await expect(fetched("http://a/", {}, redirect(302, "http://c/"))).rejects.toMatchObject({
    cause: { reason: "Denied" },
  });
});

test.each([
  ["Unavailable", "TypeError"],
  ["Timeout", "TimeoutError"],
])("the host's %s is a %s, and the pass fails with the host's reason", async (reason, name) => {
  const harness = harnessOf({ desire: async () => (await fetch("http://a/"), []) }, { probes });
  harness.answer(() => {
    throw new HostError(reason, "it is down");
  });
  const thrown = await harness.pass().catch((error) => error);
  expect(thrown).toMatchObject({ name, message: "it is down", cause: { reason } });
  expect(failureOf(thrown, String)).toMatchObject({ reason, message: "it is down" });
});

test("an aborted request is not sent", async () => {
  await expect(fetched("http://a/", { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
});

test("each harness answers its own plugin, and a test's own fetch is Node's", async () => {
  const server = createServer((_, response) => response.end("real"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const own = fetch(`http://127.0.0.1:${server.address().port}/`).then((response) => response.text());
  const theirs = ["one", "two"].map(async (text) =>
    (await fetched("http://a/", {}, new Reply(200, text))).response.text(),
  );
  expect(await Promise.all([own, ...theirs])).toEqual(["real", "one", "two"]);
});

test.each([
  ["POST", true],
  ["GET", false],
])("an error after the redirect of a %s says whether it may have taken effect", async (method, expected) => {
  const desire = async () => {
    await expect(fetch("http://a/", { method })).rejects.toMatchObject({ cause: { maybeApplied: expected } });
    return [];
  };
  const harness = harnessOf({ desire }, { probes });
  harness.answer(() => redirect(303, "http://not-granted/"));
  await harness.pass();
});
