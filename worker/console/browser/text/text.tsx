// Every text that comes from the gateway is shown through one of these.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Pager } from "../ui/pager.js";
import { splitByDirection } from "./direction.js";
import { numberText } from "./format.js";
import { PART_LENGTH, partOf } from "./json-pages.js";
import { reveal } from "./reveal.js";

const LINE_LENGTH = 600;

/** A name or a sentence. Its direction cannot affect its neighbours, and its line breaks are marked, not made. */
export function Text({ of }: { of: string }): JSX.Element {
  const isCut = of.length > LINE_LENGTH;
  return (
    <bdi dir="ltr" class="text">
      <Revealed text={partOf(of, 0, LINE_LENGTH).replaceAll("\n", "↵")} />
      {isCut && <mark>+{numberText(of.length - LINE_LENGTH)} characters</mark>}
    </bdi>
  );
}

export function Code({ of }: { of: string }): JSX.Element {
  return (
    <code>
      <Text of={of} />
    </code>
  );
}

/** Text of any length, all of which can be read. */
export function WholeText({ of, isQuoted }: { of: string; isQuoted?: boolean }): JSX.Element {
  const [part, setPart] = useState(0);
  const parts = Math.ceil(of.length / PART_LENGTH);
  return (
    <>
      {parts > 1 && <Pager noun="Part" at={part} count={parts} onMove={setPart} />}
      <bdi dir="ltr" class={isQuoted ? "text whole quoted" : "text whole"}>
        <Revealed text={partOf(of, part, PART_LENGTH)} />
      </bdi>
    </>
  );
}

function Revealed({ text }: { text: string }): JSX.Element {
  const pieces = Array.from(reveal(text), (piece) =>
    typeof piece === "string" ? (
      isolated(piece)
    ) : (
      <mark>{piece.codePoint + (piece.count > 1 ? ` ×${piece.count}` : "")}</mark>
    ),
  );
  return <>{pieces}</>;
}

function isolated(text: string): ComponentChildren {
  return splitByDirection(text).map((part, index) => (index % 2 === 1 ? <bdi>{part}</bdi> : part));
}
