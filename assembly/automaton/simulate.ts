// Follows every path through the nodes at once, for a pattern such as `a.{30}b` whose DFA would be too large.
// A node is visited at most once for each code point, so time is linear in the text.

import { allocate, mark, rewind } from "../arena";
import { word } from "../image";
import { AutomatonRecord, Column, NODE_WORDS, NodeKind, NodeRecord } from "../layout/automaton";
import { codePointBytes } from "../unicode";
import { Automaton } from "./automaton";

export function simulate(automaton: Automaton, start: usize, end: usize): u64 {
  const nodes = automaton.link(AutomatonRecord.Table);
  const members = automaton.link(AutomatonRecord.Members);
  const listBytes = usize(automaton.word(AutomatonRecord.FirstNotable) + 1) << 2;
  const memoryBefore = mark();
  /** Where in the text each node was last visited. */
  const visitedAt = allocate(listBytes);
  memory.fill(visitedAt, 0, listBytes);
  // Two stacks of nodes: those to visit before this code point, and after it. Each node adds at most one entry to one of them.
  let current = allocate(listBytes);
  let following = allocate(listBytes);
  let top = current;
  let before = u32(Column.End);
  let matched: u64 = 0;

  for (let at = start; ; at += codePointBytes(at)) {
    const after = at < end ? automaton.columnAt(at) : u32(Column.End);
    let followingTop = following;
    let id = i32(automaton.word(AutomatonRecord.Start));
    while (true) {
      if (load<usize>(visitedAt + (id << 2)) !== at) {
        store<usize>(visitedAt + (id << 2), at);
        const node = nodes + ((id * NODE_WORDS) << 2);
        const kind = word(node, NodeRecord.Kind);
        const argument = word(node, NodeRecord.Argument);
        const set = members + argument;
        id = word(node, NodeRecord.Next);
        if (kind === NodeKind.Take) {
          store<i32>(followingTop, id);
          followingTop += usize(load<u8>(set + after)) << 2;
        } else if (kind === NodeKind.Fork) {
          store<i32>(top, argument);
          top += 4;
          continue;
        } else if (kind === NodeKind.Accept) matched |= u64(1) << argument;
        else if (holds(kind, set, before, after)) continue;
      }
      if (top === current) break;
      top -= 4;
      id = load<i32>(top);
    }
    if (at === end || matched === automaton.everyGroup) break;
    const emptied = current;
    current = following;
    following = emptied;
    top = followingTop;
    before = after;
  }
  rewind(memoryBefore);
  return matched;
}

function holds(kind: NodeKind, set: usize, before: u32, after: u32): bool {
  if (kind === NodeKind.AtStart) return before === Column.End;
  if (kind === NodeKind.AtEnd) return after === Column.End;
  return (load<u8>(set + before) !== load<u8>(set + after)) === (kind === NodeKind.AtBoundary);
}
