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

  const compressed = new Response('{"a": 1}').body?.pipeThrough(new CompressionStream("gzip"));
  return {
    redirect: new Request(url, { redirect: "manual" }).clone().redirect,
    head: [response.status, response.ok, response.url, response.redirected, response instanceof Response],
    headers: [...response.headers],
    bytes: [...(await response.clone().bytes())],
    text: await response.text(),
    json: await new Response(compressed?.pipeThrough(new DecompressionStream("gzip"))).json(),
    aborted: await fetch(url, { signal: AbortSignal.abort() }).catch((error: Error) => error.name),
  };
}
