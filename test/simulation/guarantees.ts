// Guarantees 1 to 6, checked against what the upstream, the agents and the staff saw for themselves. The trace is used
// only to tell which approval a call claims, and in what order a session's writes were admitted.

import { AGENT, FORGED } from "./agents.js";
import { LIMITS, PAYING_TOOLS, POLICY_NAMES, reviewersNeeded, WRITES_A_SESSION } from "./policies.js";

/** The guard allows a tenth of a lease for clocks, and counts a window to within a hundredth. */
const LEASE_MARGIN = 0.1;
const WINDOW_MARGIN = 0.01;

const sumOf = (writes) => writes.reduce((sum, { values }) => sum + values.amount, 0);
const isSameJob = (left, right) => ["tool", "case", "order", "amount"].every((name) => left[name] === right[name]);

export function checkGuarantees(scene): void {
  for (const write of scene.upstream.writes) attribute(scene, write);
  if (scene.upstream.writes.some(({ call }) => !call)) return;
  for (const check of [judged, identity, atMostOnce, replays, limits, approvals, stops]) check(scene);
}

/** Notes whose request a write is, the earliest that it can have been let through, and the terms from then on. */
function attribute({ world, agents, staff }, write): void {
  const { session } = JSON.parse(write.context);
  write.isResent = write.handle === undefined;
  write.call = write.isResent
    ? agents.calls.find((call) => call.args === write.args && call.tool === write.tool && call.session === session)
    : agents.calls[write.handle];
  if (write.call?.args !== write.args || write.call.tool !== write.tool) {
    write.call = undefined;
    world.breach("Nothing runs unjudged", `Nobody asked for ${write.tool} ${write.args}.`);
    return;
  }
  if (write.isResent) world.reach("an unknown call is sent again");
  write.earliest = write.call.isHosted && !write.isResent ? write.call.startedAt : write.sentAt;
  const leaseErrorMs = world.sharesDatabase ? 0 : world.jumpedMs.back - world.settings.leaseMs * LEASE_MARGIN;
  const from = write.earliest - Math.max(0, leaseErrorMs);
  write.eras = staff.eras.filter((era, index) => era.from <= write.sentAt && !(staff.eras[index + 1]?.from < from));
  write.reviewersNeeded = fewestReviewers(
    write.eras.flatMap(({ policies }) => policies),
    write.call,
  );
}

function fewestReviewers(policies, call): number {
  return Math.min(...policies.map((policy) => reviewersNeeded(policy, call)));
}

function judged({ world, upstream, records }): void {
  for (const { id, call } of upstream.writes) {
    if (fewestReviewers(POLICY_NAMES, call) === Infinity) world.breach("Nothing runs unjudged", `${id} is blocked.`);
    if (!records.some((record) => record.id === id && record.verdict === "admitted")) {
      world.breach("Nothing runs unjudged", `${id} ran with no record.`);
    }
  }
}

function identity({ world, upstream }): void {
  for (const { id, call, context } of upstream.writes) {
    const { agent, session, customer, now } = JSON.parse(context);
    if (agent !== AGENT || session !== call.session || customer !== call.customer || now === FORGED.now) {
      world.breach("Identity is not the agent's to choose", `${id} ran with the context ${context}.`);
    }
  }
}

function atMostOnce({ world, upstream, records }): void {
  const effects = upstream.writes.filter(({ actedAt }) => actedAt !== undefined);
  const keptMs = world.settings.keyRetentionMs - world.jumpedMs.all;
  const admitted = records.filter(({ verdict, tool }) => verdict === "admitted" && tool !== "get_order");
  const isNextWrite = (first, second) => {
    const ids = admitted.filter(({ session }) => session === first.call.session).map(({ id }) => id);
    return ids.includes(first.id) && ids[ids.indexOf(first.id) + 1] === second.id;
  };
  for (const first of effects) {
    for (const second of effects) {
      if (first === second || first.tool !== second.tool || second.actedAt < first.actedAt) continue;
      const isRetry =
        first.tool === "comment"
          ? isSameJob(first.call, second.call) && isNextWrite(first, second)
          : first.tool !== "tip" && first.call.case === second.call.case;
      if (first.id === second.id || (isRetry && second.actedAt - first.actedAt < keptMs)) {
        world.breach("At most once", `${first.id} and ${second.id} both took effect.`);
      } else if (isRetry) world.reach("a key is used again after it expired");
    }
  }
}

/** What an agent is told is true. */
function replays({ world, agents, upstream }): void {
  for (const call of agents.calls.filter(({ tool }) => tool !== "get_order")) {
    const { id, effect, reply, replayed, refusal } = call.outcome;
    const hasRun = upstream.writes.some((write) => write.id === id && write.receipt);
    if (effect === "done") {
      const first = upstream.writes[JSON.parse(reply.body).receipt - 1];
      if (!first || !isSameJob(first.call, call)) world.breach("At most once", `${id} got another call's result.`);
      if (replayed && first?.call.session !== call.session) world.reach("replayed to another session");
    }
    const isDenied = replayed || effect === "not_run" || (refusal && !/may have taken effect/.test(refusal.reason));
    if (hasRun && isDenied) world.breach("At most once", `${id} ran, and its agent was told that it did not.`);
  }
}

function limits({ world, upstream, agents }): void {
  const effects = upstream.writes.filter(({ actedAt, tool }) => actedAt !== undefined && PAYING_TOOLS.includes(tool));
  // A call that is sent again counts for the session that first made it, and from then.
  const firstSending = (write) => upstream.writes.find(({ id, isResent }) => id === write.id && !isResent);
  const counted = effects.flatMap((effect) => firstSending(effect) ?? []);
  for (const { id, max, per, windowMs } of LIMITS) {
    const spanMs = windowMs * (1 - WINDOW_MARGIN) - world.jumpedMs.all;
    for (const first of counted) {
      const together = counted.filter((other) =>
        per
          ? other.call[per] === first.call[per]
          : other.earliest >= first.earliest && other.sentAt < first.earliest + spanMs,
      );
      if (sumOf(together) > max) world.breach("No limit is overshot", `${sumOf(together)} went past the limit ${id}.`);
    }
    for (const effect of effects) {
      if (effect.sentAt > firstSending(effect)?.sentAt + windowMs + world.jumpedMs.all) {
        world.breach("No limit is overshot", `${effect.id} was sent again when it no longer counted for ${id}.`);
      }
    }
    if (!per && sumOf(counted) > max) world.reach("a window moves on");
  }
  for (const session of new Set(agents.calls.map((call) => call.session))) {
    const writes = upstream.writes.filter(({ call, isResent }) => call.session === session && !isResent);
    if (writes.length > WRITES_A_SESSION) world.breach("No limit is overshot", `${session} went past its budget.`);
  }
}

function approvals({ world, upstream, staff, records }): void {
  const spent = new Set();
  for (const { id, call, isResent, earliest, sentAt, reviewersNeeded: needed } of upstream.writes) {
    if (needed === 0 || needed === Infinity) continue;
    const breach = (fault) => world.breach("One approval, one call", `${id} ${fault}.`);
    const claimed = records.find((record) => record.id === id && record.verdict === "admitted")?.approval;
    const approval = staff.approvals.get(claimed);
    if (isResent) {
      // The approval is that of its first sending or, from another session, of the retry.
      const isApproved = ({ shown, votes }) => shown && isSameJob(shown, call) && votes.length > 0;
      if (![...staff.approvals.values()].some(isApproved)) breach("was sent again, and now needs an approval");
      continue;
    }
    if (!approval?.shown) {
      breach("ran with no approval");
      continue;
    }
    const counts = ({ name, group, at }) => at <= sentAt && name !== AGENT && (needed === 1 || group === "finance");
    if (new Set(approval.votes.filter(counts).map(({ name }) => name)).size < needed) breach("had too few reviewers");
    if (!isSameJob(approval.shown, call) || approval.shown.session !== call.session) breach("is not what was approved");
    if (spent.has(claimed)) breach("used an approval that was spent");
    if (approval.rejectedAt < earliest) breach("ran after it was rejected");
    if (earliest > approval.askedBy + world.settings.approvalMs + world.jumpedMs.all)
      breach("ran after its approval expired");
    spent.add(claimed);
    world.reach(needed === 2 ? "a call runs under dual control" : "an approved call runs");
  }
}

function stops({ world, upstream, agents }): void {
  for (const { id, call, eras, reviewersNeeded: needed } of upstream.writes) {
    if (eras.every(({ isStopped }) => isStopped)) world.breach("Stop means stop", `${id} was sent during a stop.`);
    if (needed > fewestReviewers(POLICY_NAMES, call) && needed === Infinity) {
      world.breach("Stop means stop", `${id} was sent under a policy that had been replaced.`);
    }
  }
  if (agents.calls.some(({ tool, outcome }) => tool === "get_order" && outcome.refusal?.code === "stopped")) {
    world.breach("Stop means stop", "A read was stopped.");
  }
}
