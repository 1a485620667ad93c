// Writes a schema as `assembly/layout/schema.ts` lays it out: for each node, its kinds and a list of checks.

import {
  BoundCheck,
  Check,
  ChoiceCheck,
  ConditionalCheck,
  CountCheck,
  FRACTION_BIT,
  ItemsCheck,
  Member,
  MembersCheck,
  Operation,
  SchemaDocument,
  SchemaNode,
} from "../../assembly/layout/schema.js";
import { Kind } from "../../assembly/layout/value.js";
import { type AutomatonPart, buildAutomata, encodeAutomaton } from "../automaton/index.js";
import { encodeTextSet } from "../image/text-set.js";
import type { ImageWriter, Ref, Word } from "../image/writer.js";
import {
  type ArgsSchema,
  branchesOf,
  type Choices,
  type Definition,
  type JsonType,
  listedNames,
  type Pattern,
  refusesEverything,
} from "./model.js";
import * as say from "./reasons.js";

const TEXT = 1 << Kind.Text;
const NUMBER = 1 << Kind.Number;
const LIST = 1 << Kind.List;
const OBJECT = 1 << Kind.Object;
const ANY_KIND = -1;
const NO_LIMIT = 2 ** 31 - 1;

const TYPE_KINDS: Record<JsonType, number> = {
  string: TEXT,
  number: NUMBER | FRACTION_BIT,
  integer: NUMBER,
  boolean: (1 << Kind.True) | (1 << Kind.False),
  null: 1 << Kind.Null,
  array: LIST,
  object: OBJECT,
};

const BOUND_SIDES = { lt: 0b001, lte: 0b011, gte: 0b110, gt: 0b100 };

/** What the kernel's `checkSchema` reads. */
export function encodeSchema(image: ImageWriter, schema: ArgsSchema): Ref {
  const encoder = new SchemaEncoder(image);
  const root = encoder.node(schema);
  const definitions: Ref[] = [];
  // Writing a definition may add more to the map.
  for (const definition of encoder.definitions.keys()) definitions.push(encoder.node(definition.schema));
  return image.record({
    [SchemaDocument.Root]: root,
    [SchemaDocument.Definitions]: image.list(definitions),
    [SchemaDocument.UnlistedReason]: image.text(say.REASONS.unlisted),
    [SchemaDocument.TwinReason]: image.text(say.REASONS.twin),
    [SchemaDocument.TooCostlyReason]: image.text(say.REASONS.tooCostly),
  });
}

class SchemaEncoder {
  readonly definitions = new Map<Definition, number>();

  constructor(private readonly image: ImageWriter) {}

  node(schema: ArgsSchema, kindReason = schema.types && say.typeReason(schema.types)): Ref {
    const checks = [
      ...(schema.choices ?? []).map((choices) => this.choice(choices)),
      ...this.scalarChecks(schema),
      ...this.listChecks(schema),
      ...this.objectChecks(schema),
      ...this.branchChecks(schema),
    ];
    return this.image.record({
      [SchemaNode.Kinds]: schema.types?.reduce((kinds, type) => kinds | TYPE_KINDS[type], 0) ?? ANY_KIND,
      [SchemaNode.KindReason]: kindReason === undefined ? undefined : this.image.text(kindReason),
      [SchemaNode.Combines]: Number(combines(schema, checks.length)),
      [SchemaNode.Checks]: this.image.list(checks),
    });
  }

  private *scalarChecks({ bounds = [], multipleOf, minLength, maxLength, patterns = [] }: ArgsSchema): Iterable<Ref> {
    for (const bound of bounds) {
      const sides = { [BoundCheck.Sides]: BOUND_SIDES[bound.operator] };
      yield this.check(Operation.Bound, NUMBER, this.image.text(bound.bound), say.boundReason(bound), sides);
    }
    if (multipleOf) {
      yield this.check(
        Operation.MultipleOf,
        NUMBER,
        this.image.text(multipleOf),
        `must be a multiple of ${multipleOf}.`,
      );
    }
    yield* this.size(TEXT, "character", minLength, maxLength);
    for (const pattern of patterns)
      yield this.check(Operation.Pattern, TEXT, this.automaton(pattern), say.patternReason(pattern));
  }

  private *listChecks({ minItems, maxItems, prefixItems, items, contains, uniqueItems }: ArgsSchema): Iterable<Ref> {
    yield* this.size(LIST, "item", minItems, maxItems);
    if (prefixItems || items) {
      const rest = { [ItemsCheck.Rest]: items && this.node(items) };
      yield this.check(Operation.Items, LIST, this.nodes(prefixItems ?? []), undefined, rest);
    }
    if (contains) {
      const { schema, min, max } = contains;
      const reason = say.sizeReason("item", min, max, ` like this: ${say.outline(schema)}`);
      yield this.check(Operation.Contains, LIST, this.node(schema), reason, counts(min, max));
    }
    if (uniqueItems) yield this.check(Operation.Unique, LIST, undefined, say.REASONS.repeated);
  }

  private *objectChecks(schema: ArgsSchema): Iterable<Ref> {
    const { properties, required, patternProperties, additionalProperties, propertyNames, closed } = schema;
    if (properties || required || patternProperties || additionalProperties || closed) yield this.members(schema);
    if (propertyNames)
      yield this.check(Operation.Names, OBJECT, this.node(propertyNames), say.nameReason(propertyNames));
    yield* this.size(OBJECT, "member", schema.minProperties, schema.maxProperties);
  }

  private *branchChecks({ ref, allOf, anyOf, oneOf, not, conditionals = [] }: ArgsSchema): Iterable<Ref> {
    if (ref) {
      if (!this.definitions.has(ref)) this.definitions.set(ref, this.definitions.size);
      yield this.check(Operation.Definition, ANY_KIND, this.definitions.get(ref));
    }
    if (allOf) yield this.check(Operation.All, ANY_KIND, this.nodes(allOf));
    if (anyOf) yield this.check(Operation.Any, ANY_KIND, this.nodes(anyOf), say.alternativesReason("one", anyOf));
    if (oneOf)
      yield this.check(Operation.One, ANY_KIND, this.nodes(oneOf), say.alternativesReason("exactly one", oneOf));
    if (not) yield this.conditional(not, this.node({ types: [] }, say.REASONS.excluded), undefined);
    for (const { condition, whenMet, otherwise } of conditionals) {
      yield this.conditional(condition, whenMet && this.node(whenMet), otherwise && this.node(otherwise));
    }
  }

  private members(schema: ArgsSchema): Ref {
    const { image } = this;
    const { properties, patternProperties = [], additionalProperties: rest } = schema;
    const required = new Set(schema.required);
    const names = [...new Set([...required, ...listedNames(schema)])];
    const members = names.map((name): [string, Ref] => {
      const property = properties?.get(name);
      const member = { [Member.Node]: property && this.node(property), [Member.Required]: Number(required.has(name)) };
      return [name, image.record(member)];
    });
    const unlisted = say.unlistedReason(schema);
    return this.check(Operation.Members, OBJECT, encodeTextSet(image, new Map(members)), unlisted, {
      [MembersCheck.Names]: image.list(names.map((name) => image.text(name))),
      [MembersCheck.RequiredCount]: required.size,
      [MembersCheck.MissingReason]: image.text(say.REASONS.missing),
      [MembersCheck.Patterns]: image.list(
        patternProperties.flatMap((by) => [this.automaton(by.pattern), this.node(by.schema)]),
      ),
      [MembersCheck.Rest]: rest && this.node(rest, refusesEverything(rest) ? unlisted : undefined),
      [MembersCheck.Closed]: Number(schema.closed === true),
    });
  }

  private choice({ literals, allowsNull, structures, spellings }: Choices): Ref {
    const texts = new Map<string, Word>();
    const numbers: Ref[] = [];
    let constants = allowsNull ? 1 << Kind.Null : 0;
    for (const literal of literals) {
      if (literal.type === "text") texts.set(literal.value, 0);
      else if (literal.type === "number") numbers.push(this.image.text(literal.value));
      else constants |= 1 << (literal.value ? Kind.True : Kind.False);
    }
    return this.check(Operation.Choice, ANY_KIND, encodeTextSet(this.image, texts), say.choiceReason(spellings), {
      [ChoiceCheck.Numbers]: this.image.list(numbers),
      [ChoiceCheck.Constants]: constants,
      [ChoiceCheck.Structures]: this.nodes(structures),
    });
  }

  private conditional(condition: ArgsSchema, whenMet: Word, otherwise: Word): Ref {
    const outcomes = { [ConditionalCheck.WhenMet]: whenMet, [ConditionalCheck.Otherwise]: otherwise };
    return this.check(Operation.Conditional, ANY_KIND, this.node(condition), undefined, outcomes);
  }

  private *size(kinds: number, unit: string, min: number | undefined, max: number | undefined): Iterable<Ref> {
    if (!min && max === undefined) return;
    yield this.check(Operation.Size, kinds, undefined, say.sizeReason(unit, min, max), counts(min, max));
  }

  private automaton({ regex }: Pattern): Ref {
    const [part] = buildAutomata([[{ kind: "matches", text: regex, ignoreCase: false }]]) as [AutomatonPart];
    return encodeAutomaton(this.image, part.automaton);
  }

  private nodes(schemas: ArgsSchema[]): Ref {
    return this.image.list(schemas.map((schema) => this.node(schema)));
  }

  private check(operation: Operation, kinds: number, operand: Word, reason?: string, more?: Record<number, Word>): Ref {
    return this.image.record({
      [Check.Operation]: operation,
      [Check.Kinds]: kinds,
      [Check.Reason]: reason === undefined ? undefined : this.image.text(reason),
      [Check.Operand]: operand,
      ...more,
    });
  }
}

function counts(min = 0, max = NO_LIMIT): Record<number, Word> {
  return { [CountCheck.Least]: min, [CountCheck.Most]: max };
}

function combines(schema: ArgsSchema, checkCount: number): boolean {
  if (schema.ref && checkCount === 1) return false;
  const { not, conditionals, contains, patternProperties } = schema;
  return branchesOf(schema).length > 0 || Boolean(not ?? conditionals ?? contains ?? patternProperties);
}
