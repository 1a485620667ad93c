// The Control object: the active policy, the kill switch, the inbox and the index of sessions.

import { signerFor } from "../crypto.js";
import { type ControlMessages, type Handlers, serve } from "../messages.js";
import type { GuardObject, ObjectHost } from "../ports.js";
import { prepareStorage } from "../storage/schema.js";
import type { Terms } from "../terms.js";
import { EMPTY_CHAIN } from "../trace/records.js";
import { OperationError } from "../views.js";
import { commonTurn } from "../waiting.js";
import { Control } from "./control.js";
import { stretchesOf } from "./correlations.js";
import { takeReport } from "./feed.js";
import { countInbox, listInbox } from "./inbox.js";
import { adoptDeployment, push, rollback, storedImage, versions } from "./policies.js";
import { countNeedingReview, listChains, listSessions, register } from "./sessions.js";
import type { ControlState } from "./state.js";
import { resume, stop } from "./stops.js";

export function createControl(host: ObjectHost): GuardObject {
  const control = new Control(host);
  const { sql } = host;
  const nextTurn = commonTurn(host);
  let hasDeployed = false;

  /** A deployment is looked at only until it has taken effect: another process may deploy a later one. */
  function currentTerms(state: ControlState): Terms {
    try {
      if (!hasDeployed) adoptDeployment(control, state);
      return state.terms;
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      return { ...state.terms, fault: `The deployed policy has not taken effect. ${error.message}` };
    }
  }

  function terms(): Terms {
    const terms = control.transact(currentTerms);
    hasDeployed = !terms.fault;
    return terms;
  }

  /** Sessions that write at about the same time share a commit. */
  async function together(work: () => void): Promise<null> {
    await nextTurn();
    sql.transaction(work);
    return null;
  }

  const handlers: Handlers<ControlMessages> = {
    terms,
    register: (ref) => together(() => register(control, ref)),
    report: (report) => together(() => takeReport(control, report)),
    image: ({ hash }) => storedImage(control, hash),
    status: () => ({
      fault: terms().fault,
      ...control.transact(({ active, terms }) => ({ policy: active, stops: terms.stops })),
      pendingApprovals: countInbox(control, "approval"),
      unknownOutcomes: countInbox(control, "unknown"),
      sessionsNeedingReview: countNeedingReview(control),
      publicKey: signerFor(host.signingSecret).publicKey,
    }),
    stop: (input) => stop(control, input),
    resume: (input) => resume(control, input),
    push: (input) => push(control, input),
    rollback: (input) => rollback(control, input),
    versions: ({ limit }) => versions(control, limit),
    pendingApprovals: ({ limit }) => listInbox(control, "approval", limit),
    unknowns: ({ limit }) => listInbox(control, "unknown", limit),
    sessions: (input) => listSessions(control, input),
    chains: (input) => listChains(control, input),
    stretches: ({ correlation }) => stretchesOf(control, correlation),
    records: (input) => control.chain.page(input),
    extent: () =>
      control.transact(({ checkpoint }) => {
        const { seq, hash } = control.chain.head();
        return { start: EMPTY_CHAIN, head: { seq, hash }, checkpoint };
      }),
  };

  return {
    async receive(message) {
      prepareStorage(sql, ["trace", "control"]);
      if (!hasDeployed && message.method !== "terms") terms();
      return serve(handlers, message);
    },
    async alarm() {},
  };
}
