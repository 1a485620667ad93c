// Builds the tables of one list of rules or selectors for each audience. A large group of rules over a tool pattern
// gets tables of its own, which the audiences share, so that size and time do not grow as tools × such rules.

import { NO_RULE, VERDICT_RULE_SHIFT } from "../../assembly/layout/abi.js";
import { fieldName } from "../field.js";
import type { Field, Selector } from "../model.js";
import { type Audience, formulaFor, isForeign, toolFormula } from "./audience.js";
import { atomsOf, type Formula, lowerCondition } from "./formula.js";
import { SelectorIndex } from "./selector-index.js";
import { buildTables, type Entry, type Table } from "./table.js";

export interface Source {
  selector: Selector;
  /** Narrows the selector's tools. */
  within?: Selector | undefined;
  outcome: number;
}

/** Smaller groups are copied into each tool's own table, as one table is quicker than two. */
const MOST_COPIED = 12;

interface SharedGroup {
  /** All that the group's formulas depend on in an audience. */
  variantFor(audience: Audience): string;
  tables: Map<string, Table[]>;
}

export class TableSource {
  private readonly index: SelectorIndex;
  private readonly shared = new Map<number[], SharedGroup>();

  constructor(private readonly sources: readonly Source[]) {
    this.index = new SelectorIndex(sources.map(({ selector }) => selector));
  }

  /** In the order of their first rows. `defaultBlock` gives the formula of a last row that blocks, if there is one. */
  tablesFor(audience: Audience, defaultBlock?: (positions: number[]) => Formula | undefined): Table[] {
    const { own, shared } = this.index.find(audience);
    const copied = [...own, ...shared.filter((group) => group.length <= MOST_COPIED).flat()];
    const entries = this.entries(
      copied.sort((left, right) => left - right),
      audience,
    );
    const formula = defaultBlock?.([...own, ...shared.flat()]);
    if (formula) entries.push({ order: this.sources.length, outcome: NO_RULE << VERDICT_RULE_SHIFT, formula });
    const large = shared.filter((group) => group.length > MOST_COPIED);
    const tables = [...buildTables(entries), ...large.flatMap((group) => this.sharedTables(group, audience))];
    return tables.sort((left, right) => (left.rows[0]?.order ?? 0) - (right.rows[0]?.order ?? 0));
  }

  private sharedTables(positions: number[], audience: Audience): Table[] {
    const group = this.shared.get(positions) ?? this.share(positions);
    const variant = group.variantFor(audience);
    const tables = group.tables.get(variant) ?? buildTables(this.entries(positions, audience));
    group.tables.set(variant, tables);
    return tables;
  }

  private share(positions: number[]): SharedGroup {
    const sources = positions.map((position) => this.sources[position] as Source);
    const { selector } = sources[0] as Source;
    const narrowings = sources.flatMap(({ within }) => within ?? []);
    const fields = new Map<string, Field>();
    for (const atom of sources.flatMap((source) => atomsOf(lowerCondition(source.selector.condition, () => false)))) {
      if ("subject" in atom && typeof atom.subject === "object") fields.set(fieldName(atom.subject), atom.subject);
    }
    const variantFor = (audience: Audience): string =>
      JSON.stringify([
        [selector, ...narrowings].map((tools) => toolFormula(tools, audience)?.kind),
        [...fields.values()].map((field) => isForeign(selector, audience, field)),
      ]);
    const group = { variantFor, tables: new Map() };
    this.shared.set(positions, group);
    return group;
  }

  private entries(positions: number[], audience: Audience): Entry[] {
    return positions.flatMap((order) => {
      const { selector, within, outcome } = this.sources[order] as Source;
      const formula = formulaFor(selector, audience, within);
      return formula ? [{ order, outcome, formula }] : [];
    });
  }
}
