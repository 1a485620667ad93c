export type Action = "allow" | "block" | "escalate";

export type DecisionCode = "matched" | "no_rule" | "cannot_tell" | "invalid_args" | "invalid_call" | "too_large";

export interface Decision {
  readonly action: Action;
  /** The id of the rule that decided, or `null` when none did. */
  readonly rule: string | null;
  readonly code: DecisionCode;
  readonly reason: string;
  /** The field that caused the decision, where one did. */
  readonly field?: string;
}

/** A proposed tool call. The model writes `args`; everything else comes from code that is trusted. */
export interface Call {
  tool: string;
  args?: object;
  context?: object;
  facts?: object;
  history?: object;
}

/** JSON as text or UTF-8 bytes. It is kept unparsed, so that numbers keep every digit. */
export type JsonSource = string | Uint8Array;

/** A call as an object, as JSON text, or as the bytes of that text. */
export type CallInput = Call | string | ArrayBufferView | ArrayBuffer;
