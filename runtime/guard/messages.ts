// The messages that each kind of object takes, and typed ways to send and to serve them.

import type {
  Admission,
  AdmitRequest,
  CallOutcome,
  CallRequest,
  NoteOutcome,
  NoteRequest,
  PlanOutcome,
  PlanRequest,
  SettleRequest,
  ToolReply,
} from "./calls.js";
import type { Address, Message, Transport } from "./ports.js";
import {
  type Actor,
  type ApprovalView,
  OperationError,
  type OperationErrorCode,
  type PolicyVersion,
  type SessionRef,
  type SessionStatus,
  type SessionView,
  type StatusView,
  type Stop,
  type UnknownView,
} from "./views.js";

/** A change made by a person. Its id makes a repeated message harmless. */
export interface Act {
  actId: string;
  actor: Actor;
}

export interface Extension {
  calls?: number;
  writes?: number;
  tokens?: number;
  cost?: string;
  durationMs?: number;
}

export interface SessionMessages {
  call(input: CallRequest): CallOutcome;
  admit(input: AdmitRequest): Admission;
  settle(input: SettleRequest): CallOutcome;
  note(input: NoteRequest): NoteOutcome;
  plan(input: PlanRequest): PlanOutcome;
  approval(input: { id: string }): ApprovalView;
  answer(input: Act & { id: string; answer: "approve" | "reject"; user?: string; note?: string }): ApprovalView;
  review(input: Act & { verdict: "extend" | "end"; extension?: Extension; note?: string }): SessionView;
  resolve(input: { id: string; by: string; effect: "done" | "not_run"; reply?: ToolReply; note?: string }): null;
}

export interface ControlMessages {
  status(input: null): StatusView;
  stop(input: Act & { tool?: string; reason?: string }): { stops: Stop[] };
  resume(input: Act & { tool?: string }): { stops: Stop[] };
  push(input: Act & { image: string; reset?: boolean; note?: string }): PolicyVersion;
  rollback(input: Act & { version?: number; reset?: boolean; note?: string }): PolicyVersion;
  versions(input: { limit: number }): PolicyVersion[];
  pendingApprovals(input: { limit: number }): string[];
  unknowns(input: { limit: number }): UnknownView[];
  sessions(input: Partial<SessionRef> & { status?: SessionStatus; limit: number; offset?: number }): SessionView[];
}

type Method = (input: never) => unknown;

type Envelope = { value: unknown } | { error: OperationErrorCode; message: string };

export type Remote<Messages extends Record<keyof Messages, Method>> = <Name extends keyof Messages & string>(
  method: Name,
  input: Parameters<Messages[Name]>[0],
) => Promise<ReturnType<Messages[Name]>>;

export type Handlers<Messages extends Record<keyof Messages, Method>> = {
  [Name in keyof Messages]: (
    input: Parameters<Messages[Name]>[0],
  ) => ReturnType<Messages[Name]> | Promise<ReturnType<Messages[Name]>>;
};

export function remote<Messages extends Record<keyof Messages, Method>>(
  transport: Transport,
  to: Address,
): Remote<Messages> {
  return async (method, input) => {
    const envelope = (await transport.send(to, { method, input })) as Envelope;
    if ("error" in envelope) throw new OperationError(envelope.error, envelope.message);
    return envelope.value as never;
  };
}

/** A refused operation travels as a value, because transports do not keep the class of what is thrown. */
export async function serve(handlers: Record<string, Method>, { method, input }: Message): Promise<Envelope> {
  const handler = Object.hasOwn(handlers, method) ? handlers[method] : undefined;
  if (!handler) throw new Error(`This version of the guard does not know the message "${method}".`);
  try {
    return { value: await handler(input as never) };
  } catch (error) {
    if (error instanceof OperationError) return { error: error.code, message: error.message };
    throw error;
  }
}

export const CONTROL: Address = { kind: "control", name: "control" };

export const toControl = (transport: Transport) => remote<ControlMessages>(transport, CONTROL);

export const toSession = (transport: Transport, name: string) =>
  remote<SessionMessages>(transport, { kind: "session", name });
