// A conversation on one TCP connection, which the host holds.

import { bytesOf, textOf, toBase64, type Bytes } from "./bytes.js";
import { HostError } from "./failure.js";
import type { Reply, Request, Tls } from "./request.js";

const NEWLINE = 10;
const ADDRESS = /^\d+\.\d+\.\d+\.\d+$|:/;

/** One turn, as a test's `answer` finds it in the `arguments` of the extension `stream`. */
export interface Turn {
  id: number;
  host: string;
  port: number;
  op: "connect" | "startTls" | "send" | "receive" | "close";
  /** For `send`: text, unless the bytes are no UTF-8. */
  data?: string | { base64: string };
}

/**
 * What `pass.connect` opens. Its methods wait for the host, and throw a `HostError`. A read that has timed out
 * loses nothing, and may be tried again. The end of the pass or the action closes it.
 */
export class Connection {
  /** How long each turn may take. */
  timeoutMs: number | undefined;
  readonly #probe: (request: Request) => Reply;
  readonly #peer: Pick<Turn, "id" | "host" | "port">;
  #unread: Uint8Array = new Uint8Array();
  #isClosed = false;

  /** @internal */
  constructor(
    probe: (request: Request) => Reply,
    peer: Pick<Turn, "id" | "host" | "port">,
    timeoutMs?: number,
  ) {
    this.#probe = probe;
    this.#peer = peer;
    this.timeoutMs = timeoutMs;
    this.#turn({ op: "connect" });
  }

  /** Does the TLS handshake, at once or midway. `serverName` counts only where the host is an address. */
  startTls({ serverName, ...tls }: Tls = {}): void {
    // Anyone on the way could have put them there, and they would be read as if they had come over TLS.
    if (this.#unread.length > 0) throw this.#error("has unread bytes, so TLS cannot start");
    const isNamed = serverName !== undefined && ADDRESS.test(this.#peer.host);
    this.#turn({ op: "startTls" }, isNamed ? { ...tls, serverName } : tls);
  }

  write(data: Bytes): void {
    if (typeof data !== "string" && !(data instanceof Uint8Array))
      throw new TypeError("what is written must be a string or a Uint8Array");
    const bytes = bytesOf(data);
    this.#turn({ op: "send", data: textOf(bytes) ?? { base64: toBase64(bytes) } });
  }

  /** Exactly this many bytes. */
  read(count: number): Uint8Array {
    if (count !== count >>> 0) throw new RangeError(`${count} is not a number of bytes`);
    while (this.#unread.length < count)
      if (!this.#receive()) throw this.#error(`ended after ${this.#unread.length} of ${count} bytes`);
    return this.#take(count);
  }

  /** The next line, without its `\n` or `\r\n`. */
  readLine(): string {
    while (!this.#unread.includes(NEWLINE))
      if (!this.#receive()) throw this.#error("ended before a whole line");
    const line = this.#take(this.#unread.indexOf(NEWLINE) + 1);
    return new TextDecoder().decode(line).replace(/\r?\n$/, "");
  }

  /** Whatever comes next. It is empty only once the other side has closed. */
  readSome(): Uint8Array {
    if (this.#unread.length === 0) this.#receive();
    return this.#take(this.#unread.length);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#turn({ op: "close" });
  }

  /** False where the other side has closed. */
  #receive(): boolean {
    const { body } = this.#turn({ op: "receive" });
    const joined = new Uint8Array(this.#unread.length + body.length);
    joined.set(this.#unread);
    joined.set(body, this.#unread.length);
    this.#unread = joined;
    return body.length > 0;
  }

  /** A copy, so that a `DataView` of its buffer starts where it does. */
  #take(count: number): Uint8Array {
    const taken = this.#unread.slice(0, count);
    this.#unread = this.#unread.subarray(count);
    return taken;
  }

  #turn(turn: Pick<Turn, "op" | "data">, tls?: Tls): Reply {
    return this.#probe({
      type: "extension",
      name: "stream",
      arguments: { ...this.#peer, ...turn },
      ...(tls && { tls }),
      ...(this.timeoutMs !== undefined && { timeoutMs: this.timeoutMs }),
    });
  }

  #error(what: string): HostError {
    return new HostError("Unavailable", `the connection to ${this.#peer.host}:${this.#peer.port} ${what}`);
  }
}
