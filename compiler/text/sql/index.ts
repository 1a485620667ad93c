// The patterns of `sql`, and the table of words that `assembly/sql/` reads statements with.

import { KIND_SHIFT, Role, SqlPatterns } from "../../../assembly/layout/sql.js";
import { didYouMean } from "../../diagnostic.js";
import { encodeTextSet } from "../../image/text-set.js";
import type { ImageWriter, Ref } from "../../image/writer.js";
import type { StructuredTest } from "../structured.js";
import { IMPURE, PURE } from "./functions.js";
import { NEAR_KINDS, type SqlKind, VERBS } from "./verbs.js";

const KINDS = Object.keys(VERBS) as SqlKind[];

const ROLES: [Role, string][] = [
  [Role.Pure, Object.values(PURE).join(" ")],
  [Role.Query, "select with values table show describe desc"],
  [Role.With, "with"],
  [Role.Explain, "explain"],
  [Role.ExplainOption, "analyze analyse"],
  [Role.Reserved, "insert update delete merge create alter drop truncate grant revoke exec execute"],
  [
    Role.Ambiguous,
    `updatetext writetext deny bulk set use declare setuser revert begin save commit rollback backup restore shutdown
    kill dbcc reconfigure checkpoint waitfor go`,
  ],
  [Role.RunsText, "exec execute do prepare sp_executesql dblink dblink_exec query_to_xml openquery openrowset"],
  [Role.Impure, Object.values(IMPURE).join(" ")],
  [Role.FollowsName, "from as is in and or not like between asc desc where join group order index"],
  [Role.BeforeName, "from join where and or by select distinct table column"],
  [
    Role.Rows,
    `from join lateral apply unnest generate_series json_each jsonb_each json_each_text jsonb_each_text
    json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text regexp_split_to_table`,
  ],
  [Role.As, "as ordinality"],
  [Role.On, "on"],
  [Role.For, "for"],
  [Role.Reaction, "cascade restrict set no current_timestamp"],
  [Role.Into, "into"],
  [Role.TakesInto, "insert replace merge upsert load"],
  [Role.Set, "set"],
  [Role.TakesSet, "update character"],
  [Role.Show, "show"],
  [Role.Shown, "create"],
  [Role.PairStart, "for no in next disable enable end add"],
  [Role.PairEnd, "share key value trigger conversation signature"],
];

export const sql: StructuredTest = {
  problem(pattern) {
    const name = pattern.toLowerCase();
    if (Object.hasOwn(VERBS, name)) return undefined;
    const meant = name === "select" ? "read" : KINDS.find((kind) => wordsOf(VERBS[kind]).includes(name));
    const help = meant ? `write \`${meant}\`, which covers it` : didYouMean(name, KINDS);
    return { message: `unknown kind of statement \`${pattern}\``, help: help ?? `the kinds are ${KINDS.join(", ")}` };
  },

  encode(image, patterns) {
    const kinds = patterns.map((pattern) => pattern.toLowerCase() as SqlKind);
    return image.record({
      [SqlPatterns.Kinds]: bitsOf(kinds),
      [SqlPatterns.NearKinds]: bitsOf(kinds.flatMap((kind) => NEAR_KINDS[kind] ?? [])),
    });
  },
};

const tables = new WeakMap<ImageWriter, Ref>();

export function encodeSqlWords(image: ImageWriter): Ref {
  const table = tables.get(image) ?? encodeTextSet(image, meaningsOfWords());
  tables.set(image, table);
  return table;
}

function meaningsOfWords(): Map<string, number> {
  const verbs = KINDS.map((kind, index): [number, string] => [index << KIND_SHIFT, VERBS[kind]]);
  const meanings = new Map<string, number>();
  for (const [meaning, words] of [...verbs, ...ROLES]) {
    for (const word of wordsOf(words)) meanings.set(word, (meanings.get(word) ?? 0) | meaning);
  }
  return meanings;
}

function bitsOf(kinds: SqlKind[]): number {
  return kinds.reduce((bits, kind) => bits | (1 << KINDS.indexOf(kind)), 0);
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
