// A session's outbox is the part of its trace that Control has not yet seen.

import { batched } from "../batch.js";
import { toControl } from "../messages.js";
import type { Session } from "./session.js";

/** Gives a function that brings Control up to date. Those who call it together share one report. */
export function reporter(session: Session): () => Promise<void> {
  const together = batched<null, void>(async () => [await report(session)]);
  return () => together(null);
}

async function report(session: Session): Promise<void> {
  const end = session.transact(() => session.head.seq);
  for (;;) {
    const batch = session.transact(() => {
      const previous = session.state.reported;
      return { view: session.view(), previous, records: previous.seq < end ? session.chain.headers(previous.seq) : [] };
    });
    const last = batch.records.at(-1);
    if (!last) return;
    await toControl(session.host.transport)("report", batch);
    session.transact(() => {
      if (last.seq > session.state.reported.seq) session.change({ reported: { seq: last.seq, hash: last.hash } });
    });
  }
}
