// What an escalating rule asks for: who approves, and whether it can earn its way out.

import type { RuleInfo } from "../../../runtime/policy-info.js";
import { hashOfMeaning } from "../../check/hash.js";
import type { CheckedPolicy } from "../../model.js";

export interface Terms {
  approvers: NonNullable<RuleInfo["approvers"]>;
  earn?: { after: number; rejectedBelow: number; when?: string };
}

export function termsOf({ approvers = { count: 1 }, earn }: RuleInfo, { selectors }: CheckedPolicy): Terms {
  const condition = earn?.when === undefined ? undefined : selectors[earn.when]?.condition;
  return { approvers, earn: earn && { ...earn, when: condition && hashOfMeaning(condition) } };
}

/** Whether meeting the first terms is sure to be as hard as meeting the second. */
export function asksAsMuch({ approvers, earn }: Terms, other: Terms): boolean {
  const hasApprovers =
    approvers === "user" || other.approvers === "user"
      ? approvers === other.approvers
      : approvers.count >= other.approvers.count && (other.approvers.group ?? approvers.group) === approvers.group;
  if (!hasApprovers || !earn || !other.earn) return hasApprovers && !earn;
  const { after, rejectedBelow, when = earn.when } = other.earn;
  return earn.after >= after && earn.rejectedBelow <= rejectedBelow && earn.when === when;
}

export function describeTerms(all: Terms[]): string {
  const descriptions = all.map(({ approvers, earn }) => {
    const people =
      approvers === "user"
        ? "the user"
        : `${approvers.count} approver${approvers.count === 1 ? "" : "s"}${approvers.group ? ` from ${approvers.group}` : ""}`;
    if (!earn) return people;
    const rate = `${Number((earn.rejectedBelow * 100).toPrecision(12))}%`;
    return `${people}, until ${earn.when ? "some such calls earn" : "it earns"} autonomy (after ${earn.after}, rejected below ${rate})`;
  });
  return [...new Set(descriptions)].join(" and ");
}
