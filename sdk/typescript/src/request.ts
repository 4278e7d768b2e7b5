// Probes and calls: requests to things outside the Kubernetes API.

import { bytesOf, type Bytes } from "./bytes.js";
import { HostError } from "./failure.js";
import { parseJson } from "./json.js";
import type { ObjectRef } from "./kind.js";

/** How the host does TLS. It always verifies the server. */
export interface Tls {
  /** A Secret whose `ca.crt` is trusted in place of the system's authorities. */
  ca?: string;
  /** The same, as PEM text. */
  caData?: string;
  /** A Secret with the `tls.crt` and `tls.key` to show. */
  identity?: string;
  /** The name to verify, where the request gives an address. */
  serverName?: string;
}

/** The client credentials grant, or for a ServiceAccount with no `clientId`, a token exchange. */
interface OAuth2 {
  tokenUrl: string;
  scopes?: string[];
  /** Sends the client's ID and secret as parameters, and not by basic authentication. */
  inBody?: boolean;
  /** The client for which a ServiceAccount's token is the assertion. */
  clientId?: string;
  /** Added to the token request, such as `audience` or `resource`. */
  parameters?: Record<string, string>;
  /** A Secret whose `ca.crt` vouches for the token's server, in place of the system's authorities. */
  ca?: string;
}

/** Signature Version 4. `region` and `service` default to those of the request's own signature. */
interface Aws {
  region?: string;
  service?: string;
  /** The role that a ServiceAccount assumes. */
  roleArn?: string;
  stsUrl?: string;
}

/** Who the host says that it is, from one of `secret` and `serviceAccount`. */
export interface Credentials {
  /** A Secret with a token, a password, or a login's keys. */
  secret?: string;
  /** The Secret's key, in place of `token` or `password`. */
  key?: string;
  /** `NAMESPACE/NAME`. Its token is made for `audience`. */
  serviceAccount?: string;
  audience?: string;
  /** `bearer` unless given. */
  as?: "bearer" | "basic" | { header: string } | { replace: string } | { oauth2: OAuth2 } | { aws: Aws };
}

/** A Secret is `NAME` beside the parent, or `NAMESPACE/NAME`. The host reads it, and the plugin never sees it. */
interface RequestOptions {
  /** How long the whole exchange may take. */
  timeoutMs?: number;
  /** The codes with which a call counts as a success. */
  expect?: number[];
  /** What ends a TCP reply before the other side closes the connection. */
  until?: { text: string } | { bytes: number } | { idleMs: number };
  tls?: Tls;
  credentials?: Credentials;
}

/** For `pass.probe`, or a `call` step. */
export type Request = RequestOptions &
  (
    | {
        type: "http";
        /** `GET` unless given. */
        method?: string;
        url: string;
        headers?: Record<string, string> | [string, string][];
        body?: Bytes;
      }
    | { type: "tcp"; host: string; port: number; send?: Bytes }
    | { type: "exec"; pod: ObjectRef; container?: string; command: string[]; stdin?: Bytes }
    | { type: "extension"; name: string; arguments: unknown }
  );

/** The answer to a probe or a call. */
export class Reply {
  /** The HTTP status or the exit code; 0 for TCP. */
  readonly code: number;
  /** The HTTP body, the bytes read over TCP, or a command's output. */
  readonly body: Uint8Array;
  /** What a command wrote to its standard error. */
  readonly errorOutput: Uint8Array;
  readonly headers: [string, string][];

  constructor(
    code: number,
    body?: Bytes,
    { headers = [], errorOutput }: { headers?: [string, string][]; errorOutput?: Bytes } = {},
  ) {
    this.code = code;
    this.body = bytesOf(body);
    this.errorOutput = bytesOf(errorOutput);
    this.headers = headers;
  }

  /** The first header of this name, in any case. */
  header(name: string): string | undefined {
    return this.headers.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  }

  text(): string {
    return new TextDecoder().decode(this.body);
  }

  json(): unknown {
    try {
      return parseJson(this.text());
    } catch {
      throw new HostError("Undecodable", `the reply with code ${this.code} is not JSON`);
    }
  }
}

/** What became of a step with a `label` in the parent's previous plan. */
export interface Outcome {
  label: string;
  /** Set for a call that was answered, whatever its code. For an action, its body is the result. */
  reply?: Reply;
  /** Absent where the step succeeded. */
  error?: HostError;
}
