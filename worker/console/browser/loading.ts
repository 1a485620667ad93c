import { useEffect, useState } from "preact/hooks";
import type { OperationInput, OperationName, OperationOutput } from "../../../runtime/guard/operations/index.js";
import { changes, query } from "./gateway.js";

export const LIVE_MS = 3_000;

/** After a failure, `data` is still the last that was read. */
export interface Loading<Data> {
  data?: Data;
  error?: string;
  retry(): void;
}

/** Reads now, after every change that the user makes, and with `everyMs` that often while the tab is in view. */
export function useLoading<Data>(
  key: string,
  read: (signal: AbortSignal) => Promise<Data>,
  everyMs?: number,
): Loading<Data> {
  const [state, setState] = useState<{ key: string; data?: Data; error?: string }>({ key });
  const [round, setRound] = useState(0);
  const retry = (): void => setRound((count) => count + 1);

  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    let timer: number | undefined;
    const finish = (result: { data: Data } | { error: string }): void => {
      if (signal.aborted) return;
      setState((before) => ({ key, data: before.key === key ? before.data : undefined, ...result }));
      if (everyMs) timer = window.setTimeout(() => document.hidden || retry(), everyMs);
    };
    read(signal).then(
      (data) => finish({ data }),
      (error: Error) => finish({ error: error.message }),
    );
    changes.addEventListener("change", retry, { signal });
    if (everyMs) document.addEventListener("visibilitychange", () => document.hidden || retry(), { signal });
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  // What was read for another key must never be shown under this one, not even for a frame.
  return state.key === key ? { data: state.data, error: state.error, retry } : { retry };
}

export function useQuery<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
  everyMs?: number,
): Loading<OperationOutput<Name>> {
  return useLoading(name + JSON.stringify(input), (signal) => query(name, input, signal), everyMs);
}

export function useLiveQuery<Name extends OperationName>(name: Name, input: OperationInput<Name>) {
  return useQuery(name, input, LIVE_MS);
}
