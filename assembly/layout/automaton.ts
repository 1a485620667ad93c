// An automaton reads code points by class: two that none of its patterns can tell apart share a class.
// Its answer has a bit for each group of patterns.

export const MAX_GROUPS = 64;

export const enum AutomatonRecord {
  /** The `Column` of each of the 256 bytes. */
  ByteColumns,
  /** A list of code points, each the first of a run of one class. Only for bytes in `Column.Wide`. */
  WideStarts,
  /** The 16-bit column of each such run. */
  WideColumns,
  /** Bytes in one column of `Table`, or 0 for an automaton that is simulated node by node. */
  ColumnBytes,
  /** A DFA's columns of 16-bit states, or else the nodes. A state is its own offset within a column. */
  Table,
  /** The state, or the node, at the start of the text. */
  Start,
  /** The states from this one on are notable: matching or dead. For a simulation, the number of nodes. */
  FirstNotable,
  /** The state from which nothing can match, or -1. */
  Dead,
  /** 64-bit answers: every group, what each notable state adds, and then what `Column.End` points to. */
  Answers,
  /** For a simulation, a row for each set of code points, with a byte for each column that is 1 for a member. */
  Members,
}

export const enum Column {
  /** A continuation byte, which leaves the state as it is. */
  Stay,
  /** A lead byte that does not settle the class. Every state goes to `WIDE_STATE`. */
  Wide,
  /** The edge of the text. In a DFA, the index in `Answers` of what ending in a state adds. */
  End,
  FirstClass,
}

/** Above every real state, so that the test for a notable state catches it too. */
export const WIDE_STATE = 0xfffe;

export const enum NodeKind {
  /** Reads a member of a set. */
  Take,
  /** Goes on both to the next node and to the argument. */
  Fork,
  AtStart,
  AtEnd,
  /** Between a member of a set and something else. */
  AtBoundary,
  AwayFromBoundary,
  /** The group in the argument has matched. */
  Accept,
}

export const enum NodeRecord {
  Kind,
  Next,
  /** A node, a group, or the offset of a set's row in `Members`. */
  Argument,
}
export const NODE_WORDS = 3;
