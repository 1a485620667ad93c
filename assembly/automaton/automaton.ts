import { List, link, word } from "../image";
import { AutomatonRecord, Column } from "../layout/automaton";
import { codePointAt } from "../unicode";

/** A view of an `AutomatonRecord`. */
@unmanaged
export class Automaton {
  @inline word(position: AutomatonRecord): u32 {
    return word(changetype<usize>(this), position);
  }

  @inline link(position: AutomatonRecord): usize {
    return link<usize>(changetype<usize>(this), position);
  }

  @inline answer(index: u32): u64 {
    return load<u64>(this.link(AutomatonRecord.Answers) + (index << 3));
  }

  @inline get everyGroup(): u64 {
    return this.answer(0);
  }

  /** The groups that match on entering a state. */
  @inline matchedIn(state: u32): u64 {
    const firstNotable = this.word(AutomatonRecord.FirstNotable);
    return state < firstNotable ? 0 : this.answer(1 + ((state - firstNotable) >> 1));
  }

  @inline isFinished(state: u32, matched: u64): bool {
    return state === this.word(AutomatonRecord.Dead) || matched === this.everyGroup;
  }

  @inline columnStart(column: u32): usize {
    return this.link(AutomatonRecord.Table) + column * this.word(AutomatonRecord.ColumnBytes);
  }

  /** The column for the byte at `at`, which is never `Column.Wide`. */
  @inline columnAt(at: usize): u32 {
    const column = u32(load<u8>(this.link(AutomatonRecord.ByteColumns) + load<u8>(at)));
    return column === Column.Wide ? this.wideColumn(at) : column;
  }

  wideColumn(at: usize): u32 {
    const codePoint = codePointAt(at);
    const starts = changetype<List>(this.link(AutomatonRecord.WideStarts));
    let run = 0;
    for (let left = starts.count; left > 1; left -= left >> 1) {
      const middle = run + (left >> 1);
      run = select(middle, run, starts.word(middle) <= codePoint);
    }
    return load<u16>(this.link(AutomatonRecord.WideColumns) + (run << 1));
  }
}
