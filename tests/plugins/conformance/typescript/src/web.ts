// The case `web`, which only this SDK has: the engine's side of `fetch`. tests/languages/typescript_sdk.rs reads it.

// As a client does when its module is loaded.
const kept = fetch;

export async function web() {
  const url = new URL("http://web.ns.svc/ask?a=1#part");
  const signal = AbortSignal.any([AbortSignal.timeout(9000), AbortSignal.timeout(1500)]);
  const request = new Request(url, {
    method: "post",
    body: Uint8Array.of(0, 255),
    redirect: "manual",
    signal,
  });
  const response = await kept(request.clone());
  await fetch(request, { headers: { Host: "other", "X-Trial": "1" }, signal: null });
  await fetch(url, { method: "PUT", body: new URLSearchParams({ a: "é" }) });
  await fetch(url, { method: "PUT", body: new Blob(["\ufeffa", "b"]), signal: AbortSignal.timeout(2000) });

  const headers: Record<string, string> = {};
  response.headers.forEach((value, name) => (headers[name] = value));
  const controller = new AbortController();
  const later = AbortSignal.any([controller.signal]);
  controller.abort();
  const refusal = (signal: AbortSignal) => fetch(url, { signal }).catch((error: Error) => error.name);
  const compressed = new Response('{"a": 1}').body?.pipeThrough(new CompressionStream("gzip"));
  return {
    redirect: new Request(url, { redirect: "manual" }).clone().redirect,
    head: [response.status, response.ok, response.url, response.redirected, response instanceof Response],
    headers,
    bytes: [...(await response.clone().bytes())],
    text: await response.text(),
    json: await new Response(compressed?.pipeThrough(new DecompressionStream("gzip"))).json(),
    aborted: [await refusal(AbortSignal.abort()), await refusal(later)],
  };
}
