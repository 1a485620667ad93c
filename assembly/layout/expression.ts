// The bytecode of an expression: a graph of nodes, each an operation with links to its operands.

/** The most steps that one evaluation may take. No step allocates more than a few dozen bytes. */
export const MAX_STEPS = 1000000;
/** How deep operations may nest, definitions included. It bounds the evaluator's recursion. */
export const MAX_NESTING = 200;
/** The most digits that arithmetic works with. */
export const MAX_DIGITS = 100;

/** Kinds of value beyond JSON's. Both are numbers of seconds, a timestamp's since 1970. */
export const enum TimeKind {
  Timestamp = 9,
  Duration,
}

/** A `ValueFlag`: the number is a 64-bit coefficient in `Start` and `Length`, with its power of ten in the tag's top half. */
export const SHORT_FLAG = 0x80;
export const SHORT_DIGITS = 18;
export const MAX_SHORT_EXPONENT = 40;

export const enum Program {
  /** How many slots the nodes use. */
  Slots,
  Body,
}

export const enum Node {
  Op,
  /** What the operation's comment names: an integer or a link. */
  Detail,
  OperandCount,
  FirstOperand,
}

export const enum Op {
  // These choose for themselves which operands to evaluate.
  /** A `ValueRecord` that needs no address: null, false, true or a short number. */
  Constant,
  /** A `Text`. */
  Text,
  /** A `Text` that spells the number. */
  Number,
  /** A `Text` that spells the seconds. */
  Seconds,
  /** The `Root`. */
  Root,
  /** The name of a list in `history`. */
  History,
  /** How many variables were bound after this one. */
  Variable,
  /** A `List` of member names to follow. */
  Select,
  /** The slot that keeps the operand's value for the rest of the evaluation. */
  Once,
  /** Operands: a value, and the expression that sees it as a variable. */
  Bind,
  Choose,
  List,
  /** A `List` of names, one for each operand. */
  Object,
  /** A text set, with a node for each name. The operand is the name to find. */
  Table,
  /** The number of variables, here and in the next three. Operands: a list or object, and a condition. */
  All,
  Exists,
  Find,
  /** A third operand is what each item that meets the condition becomes. */
  Map,

  // Conditions.
  And,
  Or,
  Not,
  Equal,
  Less,
  LessOrEqual,

  // The rest take up to three operands, and are unknown if any of them is. The kernel goes by the order of the groups.
  IsNull,
  /** For a list that a loop searches again and again, one more than the slot that keeps its index. Otherwise 0. */
  In,
  /** The member's name. */
  Has,
  Index,
  Size,
  /** The `TimePart`. */
  TimePart,

  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,

  // Of a list.
  Sum,
  Min,
  Max,
  Distinct,
  Flatten,
  Join,

  ToNumber,
  ToInteger,
  ToText,
  ToTimestamp,
  ToDuration,

  // Of text.
  /** A text set. */
  InTexts,
  /** An automaton. */
  Matches,
  StartsWith,
  EndsWith,
  Contains,
  LowerAscii,
  UpperAscii,
  Trim,
  IndexOf,
  LastIndexOf,
  Substring,
  Split,
}

export const enum TimePart {
  Hours,
  Minutes,
  Seconds,
  // A duration has only the parts above.
  FullYear,
  Month,
  Date,
  DayOfMonth,
  DayOfWeek,
  DayOfYear,
}
