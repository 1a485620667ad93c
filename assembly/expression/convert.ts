// `string`, `double`, `int`, `timestamp` and `duration`, and the parts of a time.

import { Buffer } from "../buffer";
import { UNKNOWN, Value } from "../json/value";
import { Op, TimePart } from "../layout/expression";
import { Kind } from "../layout/value";
import { spend } from "./budget";
import { calendarPart, secondOf } from "./calendar";
import { calculate, newNumber, TOO_LONG, wholePart } from "./number";
import { writeScalar } from "./output";
import { readDuration, readNumber, readTimestamp } from "./reader";
import { DURATION, isBoolean, isKnown, isNumeric, TIMESTAMP, textOf } from "./values";

export function convert(op: Op, value: Value): Value {
  const kind = i32(value.kind);
  if (!spend(4)) return UNKNOWN;
  if (kind === Kind.Text) {
    if (op === Op.ToTimestamp) return readTimestamp(value);
    if (op === Op.ToDuration) return readDuration(value);
    return op === Op.ToText ? value : readNumber(value, op === Op.ToInteger);
  }
  if (op === Op.ToText) {
    const text = Buffer.create(32);
    return (isNumeric(kind) || isBoolean(kind)) && writeScalar(text, value) ? textOf(text) : UNKNOWN;
  }
  if (op === Op.ToDuration) return kind === DURATION ? value : UNKNOWN;
  if (op === Op.ToNumber) return kind === Kind.Number ? value : UNKNOWN;
  if (op === Op.ToInteger && kind === Kind.Number) {
    const fraction = calculate(Op.Remainder, value, newNumber(1), kind);
    return isKnown(fraction) ? calculate(Op.Subtract, value, fraction, kind) : UNKNOWN;
  }
  const second = kind === Kind.Number || kind === TIMESTAMP ? secondOf(value) : TOO_LONG;
  if (second === TOO_LONG) return UNKNOWN;
  return op === Op.ToInteger ? newNumber(second) : calculate(Op.Add, value, newNumber(0), TIMESTAMP);
}

/** Of a timestamp, as the clock and calendar show it. Of a duration, its whole length in that unit. */
export function timePart(time: Value, part: TimePart): Value {
  const isLength = time.kind === DURATION && part <= TimePart.Seconds;
  const seconds = isLength ? wholePart(time) : time.kind === TIMESTAMP ? secondOf(time) : TOO_LONG;
  if (seconds === TOO_LONG || !spend(8)) return UNKNOWN;
  if (!isLength) return newNumber(calendarPart(seconds, part));
  return newNumber(seconds / (part === TimePart.Hours ? 3600 : part === TimePart.Minutes ? 60 : 1));
}
