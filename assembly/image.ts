// Views of the image, which `compiler/image/writer.ts` writes. The image is never changed once loaded.

/** The integer at a position of a record. */
export function word(record: usize, position: i32): i32 {
  return load<i32>(record + (position << 2));
}

/** The piece that a position of a record links to. The link must be there. */
export function link<Piece>(record: usize, position: i32): Piece {
  const at = record + (position << 2);
  return changetype<Piece>(at + load<i32>(at));
}

export function hasLink(record: usize, position: i32): bool {
  return word(record, position) !== 0;
}

@unmanaged
export class List {
  count: i32;

  @inline word(index: i32): i32 {
    return word(changetype<usize>(this), index + 1);
  }

  /** The words from an index on, as a record. */
  @inline record(index: i32): usize {
    return changetype<usize>(this) + ((index + 1) << 2);
  }

  @inline link<Piece>(index: i32): Piece {
    return link<Piece>(changetype<usize>(this), index + 1);
  }
}

/** UTF-8, after its length in bytes. */
@unmanaged
export class Text {
  length: i32;

  @inline get start(): usize {
    return changetype<usize>(this) + 4;
  }
}
