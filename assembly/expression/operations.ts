// The operations whose operands are all evaluated first, and are all known. Any of a wrong type makes it unknown.

import { link, Text, word } from "../image";
import { UNKNOWN, Value } from "../json/value";
import { Node, Op } from "../layout/expression";
import { Kind } from "../layout/value";
import { findText } from "../text-set";
import { spendOnCharacters } from "./budget";
import { convert, timePart } from "./convert";
import { concatenate, extreme, flatten, itemAt, sum } from "./list";
import { calculate, newNumber } from "./number";
import { distinct, search } from "./search";
import {
  changeCase,
  codePointsBefore,
  find,
  holdsAt,
  indexOf,
  join,
  joinPair,
  matches,
  split,
  substring,
  trim,
} from "./text";
import { DURATION, fromBool, fromTruth, isKnown, memberOf, TIMESTAMP } from "./values";

/** Operands that the node does not have are unknown. */
export function operate(node: usize, first: Value, second: Value, third: Value): Value {
  const op = word(node, Node.Op);
  const kind = i32(first.kind);
  switch (op) {
    case Op.IsNull:
      return fromBool(kind === Kind.Null);
    case Op.In:
      if (second.kind === Kind.List) return fromTruth(search(second, first, word(node, Node.Detail)));
      return kind === Kind.Text ? has(second, first.start, first.length) : UNKNOWN;
    case Op.Has: {
      const name = link<Text>(node, Node.Detail);
      return has(first, name.start, name.length);
    }
    case Op.Index:
      if (kind === Kind.List) return itemAt(first, second);
      return second.kind === Kind.Text ? memberOf(first, second.start, second.length) : UNKNOWN;
    case Op.Size:
      if (kind === Kind.Text) return newNumber(codePointsBefore(first, first.length));
      return kind === Kind.List || kind === Kind.Object ? newNumber(first.length) : UNKNOWN;
    case Op.TimePart:
      return timePart(first, word(node, Node.Detail));
  }
  if (op <= Op.Remainder) return arithmetic(op, first, second);
  if (op <= Op.Join) return kind === Kind.List ? operateOnList(op, first, second) : UNKNOWN;
  if (op <= Op.ToDuration) return convert(op, first);
  return kind === Kind.Text ? operateOnText(node, first, second, third) : UNKNOWN;
}

function has(object: Value, name: usize, length: i32): Value {
  const found = memberOf(object, name, length);
  return found.kind === Kind.Unknown ? UNKNOWN : fromBool(isKnown(found));
}

function arithmetic(op: Op, left: Value, right: Value): Value {
  const kind = i32(left.kind);
  const other = i32(right.kind);
  if (kind === Kind.Number && other === kind) return calculate(op, left, right, kind);
  if (op !== Op.Add && op !== Op.Subtract) return UNKNOWN;
  if (kind >= TIMESTAMP && other === DURATION) return calculate(op, left, right, kind);
  if (op === Op.Subtract) return kind === TIMESTAMP && other === kind ? calculate(op, left, right, DURATION) : UNKNOWN;
  if (kind === DURATION && other === TIMESTAMP) return calculate(op, left, right, other);
  if (kind !== other) return UNKNOWN;
  return kind === Kind.Text ? joinPair(left, right) : kind === Kind.List ? concatenate(left, right) : UNKNOWN;
}

function operateOnList(op: Op, list: Value, separator: Value): Value {
  if (op === Op.Sum) return sum(list);
  if (op === Op.Distinct) return distinct(list);
  if (op === Op.Flatten) return flatten(list);
  if (op === Op.Join) return separator.kind === Kind.Text ? join(list, separator) : UNKNOWN;
  return extreme(list, op === Op.Min ? -1 : 1);
}

function operateOnText(node: usize, text: Value, second: Value, third: Value): Value {
  const op = word(node, Node.Op);
  if (op === Op.InTexts) {
    return fromBool(
      spendOnCharacters(text.length) && findText(link<usize>(node, Node.Detail), text.start, text.length) !== 0,
    );
  }
  if (op === Op.Matches) return matches(text, link<usize>(node, Node.Detail));
  if (op === Op.LowerAscii || op === Op.UpperAscii) return changeCase(text, op === Op.UpperAscii);
  if (op === Op.Trim) return trim(text);
  if (op === Op.Substring) return substring(text, second, third);
  if (second.kind !== Kind.Text) return UNKNOWN;
  if (op === Op.Split) return split(text, second);
  if (op === Op.IndexOf || op === Op.LastIndexOf) return indexOf(text, second, op === Op.LastIndexOf);
  if (op === Op.Contains) return fromBool(find(text, second, 0) >= 0);
  return fromBool(holdsAt(text, op === Op.EndsWith ? text.length - second.length : 0, second));
}
