import { MatcherRecord } from "../../assembly/layout/policy.js";
import { buildAutomata, encodeAutomaton } from "../automaton/index.js";
import type { TextPattern } from "../model.js";
import type { ImageWriter, Ref } from "./writer.js";

/** Writes the automata that say which groups have a matching pattern, for assembly/matcher.ts. */
export function encodeMatcher(image: ImageWriter, groups: TextPattern[][]): Ref {
  return image.list(
    buildAutomata(groups).map(({ automaton, groups }) =>
      image.record({
        [MatcherRecord.Automaton]: encodeAutomaton(image, automaton),
        [MatcherRecord.Groups]: groups.every((group, bit) => group === bit) ? undefined : image.list(groups),
      }),
    ),
  );
}
