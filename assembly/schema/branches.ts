// Checks that try several nodes on one value.

import { compareDecimals } from "../decimal";
import { hasLink, List, link, Text, word } from "../image";
import { Value } from "../json/value";
import { Check, ChoiceCheck, ConditionalCheck, Operation } from "../layout/schema";
import { Kind } from "../layout/value";
import { findText } from "../text-set";
import { fail, failure, Nearness } from "./failure";
import { dropNotes, noteCount } from "./listing";
import { fits, spendOnReading } from "./node";

export function fitsAll(nodes: List, value: Value): bool {
  for (let index = 0; index < nodes.count; index++) if (!fits(nodes.link<usize>(index), value)) return false;
  return true;
}

/** Tries every alternative, since each one that fits may list more keys. */
export function fitsAlternatives(check: usize, value: Value): bool {
  const nodes = link<List>(check, Check.Operand);
  let fitting = 0;
  // If one alternative comes nearer than the rest, it is the one that was meant, and its failure says the most.
  let nearest = Nearness.WrongKind;
  let meant: usize = 0;
  let reason = failure.reason;
  let missing = failure.missing;
  for (let index = 0; index < nodes.count; index++) {
    if (tryNode(nodes.link<usize>(index), value)) {
      fitting++;
      continue;
    }
    const isDeeper = failure.nearness === Nearness.WrongKind && failure.place !== changetype<usize>(value);
    const nearness = isDeeper ? Nearness.Close : failure.nearness;
    if (nearness < nearest) continue;
    meant = nearness > nearest ? failure.place : 0;
    nearest = nearness;
    reason = failure.reason;
    missing = failure.missing;
  }
  if (fitting === 1 || (fitting && word(check, Check.Operation) === Operation.Any)) return true;
  fail(changetype<usize>(value), check, Check.Reason);
  if (meant && !fitting) {
    failure.place = meant;
    failure.reason = reason;
    failure.missing = missing;
  }
  return false;
}

export function fitsConditional(check: usize, value: Value): bool {
  const outcome = meets(link<usize>(check, Check.Operand), value)
    ? ConditionalCheck.WhenMet
    : ConditionalCheck.Otherwise;
  return !hasLink(check, outcome) || fits(link<usize>(check, outcome), value);
}

export function isChoice(check: usize, value: Value): bool {
  if (value.kind === Kind.Text) return findText(link<usize>(check, Check.Operand), value.start, value.length) !== 0;
  if (i32(value.kind) < Kind.List) return bool((word(check, ChoiceCheck.Constants) >> value.kind) & 1);
  const isNumber = value.kind === Kind.Number;
  const choices = link<List>(check, isNumber ? ChoiceCheck.Numbers : ChoiceCheck.Structures);
  for (let index = 0; index < choices.count && spendOnReading(value); index++) {
    const choice = choices.link<Text>(index);
    if (isNumber && !compareDecimals(value.start, value.length, choice.start, choice.length)) return true;
    if (!isNumber && tryNode(changetype<usize>(choice), value)) return true;
  }
  return false;
}

/** For a node that only asks a question, and so neither lists keys nor closes objects. */
export function meets(node: usize, value: Value): bool {
  const before = noteCount();
  const met = fits(node, value);
  dropNotes(before);
  return met;
}

function tryNode(node: usize, value: Value): bool {
  const before = noteCount();
  if (fits(node, value)) return true;
  dropNotes(before);
  return false;
}
