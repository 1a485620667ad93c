// What a deployment hangs on the guard from outside: vetoes, and a webhook for new approvals.

/** Follows the Standard Webhooks specification, with an Ed25519 signature by the guard's own key. */
export interface SignedMessage {
  /** JSON text, redacted. */
  body: string;
  headers: Record<string, string>;
}

export type VetoAnswer = { veto: false } | { veto: true; reason?: string };

export interface Veto {
  /** Given as the `rule` of its refusals. */
  name: string;
  /** The names of the tools whose calls it checks, or keys of the policy's `tools`. By default, all writes. */
  tools?: string[];
  /** A rejection blocks the call. Its message is not passed on, unless it is a `HookFailure`. */
  check(message: SignedMessage, signal: AbortSignal): Promise<unknown>;
}

export interface Hooks {
  vetoes: Veto[];
  /** Rejects unless the message was delivered. */
  webhook?(message: SignedMessage, signal: AbortSignal): Promise<void>;
}

/** Its message holds nothing of the hook's address or credentials. */
export class HookFailure extends Error {}
