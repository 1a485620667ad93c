import Big from "big.js";
import { MAX_SHORT_EXPONENT, Op, SHORT_DIGITS, SHORT_FLAG, TimeKind } from "../../assembly/layout/expression.js";
import { Kind, ValueRecord } from "../../assembly/layout/value.js";
import type { Term } from "./term.js";

/** A literal as the words of the kernel's own value, if it has a form that needs no address. */
export function readyValue({ op, detail }: Term): Record<ValueRecord, number> | undefined {
  if (op === Op.Constant) return record(Number(detail), 0n);
  if (op !== Op.Number && op !== Op.Seconds) return undefined;
  const number = new Big(String(detail));
  const places = Math.max(number.c.length - 1 - number.e, 0);
  if (number.e + places >= SHORT_DIGITS || places > MAX_SHORT_EXPONENT) return undefined;
  const kind = op === Op.Number ? Kind.Number : TimeKind.Duration;
  return record(kind | (SHORT_FLAG << 8) | (-places << 16), BigInt(number.times(`1e${places}`).toFixed()));
}

function record(tag: number, coefficient: bigint): Record<ValueRecord, number> {
  return {
    [ValueRecord.Tag]: tag,
    [ValueRecord.End]: 0,
    [ValueRecord.Start]: Number(BigInt.asIntN(32, coefficient)),
    [ValueRecord.Length]: Number(coefficient >> 32n),
  };
}
