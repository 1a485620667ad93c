// The operations that most conditions are made of. They pass a `Truth` between them, rather than a value.

import { link, word } from "../image";
import { Node, Op } from "../layout/expression";
import { Truth } from "../layout/value";
import { negate, truthOf } from "../truth";
import { spend } from "./budget";
import { equals, order, UNORDERED } from "./compare";
import { evaluate } from "./evaluate";
import { toTruth } from "./values";

export function testOperand(node: usize, index: i32): Truth {
  return test(link<usize>(node, Node.FirstOperand + index));
}

export function test(node: usize): Truth {
  const op = word(node, Node.Op);
  if (op < Op.And || op > Op.LessOrEqual) return toTruth(evaluate(node));
  if (!spend(1)) return Truth.Unknown;
  if (op <= Op.Or) return combine(node, op === Op.And ? Truth.False : Truth.True);
  if (op === Op.Not) return negate(testOperand(node, 0));
  const leftNode = link<usize>(node, Node.FirstOperand);
  const rightNode = link<usize>(node, Node.FirstOperand + 1);
  const left = inline.always(evaluate(leftNode));
  const right = inline.always(evaluate(rightNode));
  if (op === Op.Equal) return inline.always(equals(left, right));
  const ordering = inline.always(order(left, right));
  return ordering === UNORDERED ? Truth.Unknown : truthOf(ordering < i32(op === Op.LessOrEqual));
}

/** One operand with the `decisive` truth settles it, whatever the others are. */
function combine(node: usize, decisive: Truth): Truth {
  let result = negate(decisive);
  for (let index = 0, count = word(node, Node.OperandCount); index < count && spend(1); index++) {
    const truth = testOperand(node, index);
    if (truth === decisive) return truth;
    if (truth === Truth.Unknown) result = truth;
  }
  return result;
}
