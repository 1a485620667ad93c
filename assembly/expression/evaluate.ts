// Walks an expression's nodes. Nothing here fails: whatever goes wrong is a value that is not known, which spreads
// outwards until `&&`, `||`, `all` or `exists` finds an answer that does not depend on it.

import { allocate } from "../arena";
import { List, link, Text, word } from "../image";
import { fingerprintOf } from "../json/keys";
import { Key, UNKNOWN, Value } from "../json/value";
import { MAX_NESTING, Node, Op, Program } from "../layout/expression";
import { TextEntry } from "../layout/text-set";
import { Kind, Root, Truth, VALUE_BYTES } from "../layout/value";
import { root } from "../roots";
import { findText } from "../text-set";
import { negate } from "../truth";
import { isSpent, renewBudget, spend, spendOnCharacters } from "./budget";
import { newNumber } from "./number";
import { operate } from "./operations";
import {
  append,
  DURATION,
  fromTruth,
  isKnown,
  memberOf,
  newContainer,
  newText,
  newValue,
  take,
  toTruth,
} from "./values";

/** A node binds at most two variables. */
const VARIABLES = memory.data(MAX_NESTING * 2 * 4);
/** Just past the innermost variable. */
let variablesEnd: usize = VARIABLES;
/** The values of `Op.Once` nodes, each 0 until it is first needed. */
let slots: usize = 0;

export function run(program: usize): Value {
  const slotCount = word(program, Program.Slots);
  slots = allocate(slotCount << 2);
  for (let slot = 0; slot < slotCount; slot++) store<usize>(slots + (slot << 2), 0);
  variablesEnd = VARIABLES;
  renewBudget();
  const value = evaluate(link<usize>(program, Program.Body));
  return isSpent() ? UNKNOWN : value;
}

function operand(node: usize, index: i32): Value {
  return evaluate(link<usize>(node, Node.FirstOperand + index));
}

function evaluate(node: usize): Value {
  if (!spend(1)) return UNKNOWN;
  const op = word(node, Node.Op);
  const detail = word(node, Node.Detail);
  switch (op) {
    case Op.Constant:
      return newValue(detail, 0, 0);
    case Op.Text:
    case Op.Number:
    case Op.Seconds: {
      const text = link<Text>(node, Node.Detail);
      return newValue(op === Op.Text ? Kind.Text : op === Op.Number ? Kind.Number : DURATION, text.start, text.length);
    }
    case Op.Root:
      return readRoot(detail);
    case Op.History: {
      const name = link<Text>(node, Node.Detail);
      const list = memberOf(root(Root.History), name.start, name.length);
      return list.kind === Kind.Absent || list.kind === Kind.Null ? newContainer(Kind.List, 0) : list;
    }
    case Op.Variable:
      return load<Value>(variablesEnd - ((detail + 1) << 2));
    case Op.Select:
      return follow(operand(node, 0), link<List>(node, Node.Detail));
    case Op.Once: {
      const slot = slots + (detail << 2);
      if (!load<usize>(slot)) store<Value>(slot, operand(node, 0));
      return load<Value>(slot);
    }
    case Op.Bind: {
      const bound = operand(node, 0);
      store<Value>(variablesEnd, bound);
      variablesEnd += 4;
      const value = operand(node, 1);
      variablesEnd -= 4;
      return value;
    }
    case Op.Choose: {
      const truth = toTruth(operand(node, 0));
      return truth === Truth.Unknown ? UNKNOWN : operand(node, truth === Truth.True ? 1 : 2);
    }
    case Op.And:
    case Op.Or:
      return fromTruth(combine(node, op === Op.And ? Truth.False : Truth.True));
    case Op.List:
    case Op.Object:
      return build(node, op === Op.Object);
    case Op.Table: {
      const name = operand(node, 0);
      if (name.kind !== Kind.Text || !spendOnCharacters(name.length)) return UNKNOWN;
      const entry = findText(link<usize>(node, Node.Detail), name.start, name.length);
      return entry ? evaluate(link<usize>(entry, TextEntry.Value)) : UNKNOWN;
    }
    case Op.All:
    case Op.Exists:
    case Op.Map:
      return loop(node, op, detail);
  }
  const count = word(node, Node.OperandCount);
  const first = operand(node, 0);
  if (!isKnown(first)) return UNKNOWN;
  const second = count > 1 ? operand(node, 1) : first;
  const third = count > 2 ? operand(node, 2) : second;
  if (!isKnown(second) || !isKnown(third)) return UNKNOWN;
  return operate(node, first, second, count > 2 ? third : UNKNOWN);
}

/** A call that leaves out `args` or `context` has none, where one that leaves out `history` says nothing of it. */
function readRoot(which: Root): Value {
  const value = root(which).decoded();
  return value.kind === Kind.Absent && which <= Root.Context ? newContainer(Kind.Object, 0) : value;
}

function follow(value: Value, names: List): Value {
  for (let index = 0; index < names.count; index++) {
    const name = names.link<Text>(index);
    value = memberOf(value, name.start, name.length);
  }
  return value;
}

/** One operand with the `decisive` truth settles it, whatever the others are. */
function combine(node: usize, decisive: Truth): Truth {
  let result = negate(decisive);
  for (let index = 0, count = word(node, Node.OperandCount); index < count && !isSpent(); index++) {
    const truth = toTruth(operand(node, index));
    if (truth === decisive) return truth;
    if (truth === Truth.Unknown) result = truth;
  }
  return result;
}

function build(node: usize, isObject: bool): Value {
  const count = word(node, Node.OperandCount);
  const built = newContainer(isObject ? Kind.Object : Kind.List, count << i32(isObject));
  for (let index = 0; index < count; index++) {
    const item = operand(node, index);
    if (!isKnown(item)) return UNKNOWN;
    if (isObject) addKey(built, link<List>(node, Node.Detail).link<Text>(index));
    append(built, item);
  }
  return built;
}

function addKey(object: Value, name: Text): void {
  const key = object.endKey;
  key.fingerprint = fingerprintOf(name.start, name.length);
  key.next = changetype<Key>(changetype<usize>(key) + 2 * VALUE_BYTES);
  key.start = name.start;
  key.length = name.length;
  object.end = key.value;
}

/** One variable sees a list's items or an object's keys. Two see the index or key, and the item. */
function loop(node: usize, op: Op, variableCount: i32): Value {
  const range = operand(node, 0);
  const isObject = range.kind === Kind.Object;
  if (!isObject && range.kind !== Kind.List) return UNKNOWN;
  const decisive = op === Op.All ? Truth.False : Truth.True;
  let result = op === Op.Map ? newContainer(Kind.List, range.length) : fromTruth(negate(decisive));
  const variables = variablesEnd;
  variablesEnd += variableCount << 2;
  for (let index = 0, item = range.firstItem; item !== range.end && !isSpent(); index++, item = item.end) {
    const key = changetype<Key>(item);
    if (isObject) item = key.value;
    store<Value>(variablesEnd - 4, take(item));
    if (isObject) store<Value>(variables, newText(key.start, key.length));
    else if (variableCount === 2) store<Value>(variables, newNumber(index));
    const truth = toTruth(operand(node, 1));
    if (truth === Truth.Unknown) result = UNKNOWN;
    if (op !== Op.Map) {
      if (truth !== decisive) continue;
      result = fromTruth(truth);
      break;
    }
    if (truth === Truth.False) continue;
    const mapped = truth === Truth.True ? operand(node, 2) : UNKNOWN;
    if (!isKnown(mapped)) {
      result = UNKNOWN;
      break;
    }
    append(result, mapped);
  }
  variablesEnd = variables;
  return result;
}
