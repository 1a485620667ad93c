// A tool's JSON Schema in the image. Every reason is written by the compiler, and ends a sentence that starts
// with the name of the field at fault.

/** So that a remainder, with one more digit after it, fits in 64 bits. */
export const MAX_DIVISOR_DIGITS = 18;
/** Beside the bit for each `Kind`: numbers that are not whole. */
export const FRACTION_BIT = 1 << 16;

export const enum SchemaDocument {
  Root,
  /** The nodes that `$ref` points to. They go by position, since a link can only lead to an earlier piece. */
  Definitions,
  UnlistedReason,
  TwinReason,
  TooCostlyReason,
}

export const enum SchemaNode {
  /** A bit for each `Kind` that fits, and `FRACTION_BIT`. */
  Kinds,
  KindReason,
  /** Set where more than one node may describe the value or something in it. */
  Combines,
  Checks,
}

export const enum Check {
  Operation,
  /** A bit for each `Kind` that the check is about. Other values pass. */
  Kinds,
  Reason,
  /** What the operation works with. Further operands follow, as the enums below name them. */
  Operand,
}

export const enum Operation {
  /** A text set. See `ChoiceCheck`. */
  Choice,
  /** A number as text. See `BoundCheck`. */
  Bound,
  /** A number as text. */
  MultipleOf,
  /** No operand. See `CountCheck`. */
  Size,
  /** An automaton. */
  Pattern,
  /** A list of nodes for the first items. See `ItemsCheck`. */
  Items,
  /** A node. See `CountCheck`. */
  Contains,
  Unique,
  /** A text set, from each listed name to its `Member`. See `MembersCheck`. */
  Members,
  /** A node for keys. */
  Names,
  // The rest pass the value on without reading it.
  /** A position in `SchemaDocument.Definitions`. */
  Definition,
  /** A list of nodes. */
  All,
  Any,
  One,
  /** A node. See `ConditionalCheck`. */
  Conditional,
}

export const enum ChoiceCheck {
  Numbers = 4,
  /** A bit for each of null, false and true that is a choice. */
  Constants,
  Structures,
}

export const enum BoundCheck {
  /** A bit each for below, at and above the bound, in that order. */
  Sides = 4,
}

export const enum CountCheck {
  Least = 4,
  Most,
}

export const enum ItemsCheck {
  Rest = 4,
}

export const enum MembersCheck {
  /** A list of the listed names, the required ones first. */
  Names = 4,
  RequiredCount,
  MissingReason,
  /** A list of automata and nodes in turn. */
  Patterns,
  /** The node for other members. */
  Rest,
  Closed,
}

export const enum Member {
  /** Missing for a name that is only required. */
  Node,
  Required,
}

export const enum ConditionalCheck {
  WhenMet = 4,
  Otherwise,
}
