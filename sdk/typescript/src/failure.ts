// Why a pass gives up, and why the host refuses.

/** When a failed pass runs again: soon and then later; only when something that it read changes; or after a time. */
export type Retry = "backoff" | "on-change" | { afterMs: number };

/** Throw it to end a pass. No step runs and nothing is pruned. The parent shows it in an Event and a condition. */
export class Failure extends Error {
  override readonly name = "Failure";
  /** CamelCase, for machines. */
  readonly reason: string;
  readonly retry: Retry;
  /** Written as a plan's status would be. */
  readonly status: object | undefined;

  constructor(
    reason: string,
    message: string,
    { retry = "backoff", status }: { retry?: Retry; status?: object } = {},
  ) {
    super(message);
    this.reason = reason;
    this.retry = retry;
    this.status = status;
  }

  /** A fault in what the user wrote, which no retry can mend. */
  static invalid(message: string): Failure {
    return new Failure("Invalid", message, { retry: "on-change" });
  }
}

/** Why the host could not do what was asked. If nothing catches it, the pass fails with its reason. */
export class HostError extends Error {
  override readonly name = "HostError";
  /** Such as `Denied`, `NotSynced` or `Timeout`. The SDK adds `Undecodable`. */
  readonly reason: string;
  /** True where a write or a call may have taken effect all the same. */
  readonly maybeApplied: boolean;

  constructor(reason: string, message: string, maybeApplied = false) {
    super(message);
    this.reason = reason;
    this.maybeApplied = maybeApplied;
  }
}
