// When arguments pass a tool's schema, as a claim. As in the kernel, that has two halves: they fit the JSON Schema,
// and every key is listed. A keyword that is not followed here is left free, so no proof rests on it.

import type { Literal } from "../../model.js";
import { admitsField } from "../../schema/index.js";
import {
  type ArgsSchema,
  branchesOf,
  type JsonType,
  listedNames,
  refusesEverything,
  withBranches,
} from "../../schema/model.js";
import { ALWAYS, type Circuit, type Claim, not } from "../logic/circuit.js";
import type { CallSpace } from "../space.js";
import { mayBeTwins, type Value } from "../values/value.js";
import { keyOf } from "./schema-key.js";

export function passesSchema(space: CallSpace, schema: ArgsSchema | undefined): Claim {
  if (!schema) return ALWAYS;
  const claims = new SchemaClaims(space.circuit, space.oddities);
  return space.circuit.and([claims.fits(schema, space.parts.args), claims.isListed(schema, space.parts.args)]);
}

class SchemaClaims {
  constructor(
    private readonly circuit: Circuit,
    private readonly oddities: Set<Claim>,
  ) {}

  /** For a value that is present. */
  fits(schema: ArgsSchema, value: Value): Claim {
    const { circuit } = this;
    const { types, choices = [] } = schema;
    const fits = (other: ArgsSchema) => this.fits(other, value);
    return circuit.and([
      types ? circuit.or(types.map((type) => this.isOfType(type, value))) : ALWAYS,
      ...choices.map(({ literals, allowsNull, structures }) => {
        const scalars = literals.map((literal) => this.equals(literal, value));
        return circuit.or([...scalars, ...(allowsNull ? [value.is.null] : []), ...structures.map(fits)]);
      }),
      this.given(value.is.number, this.numberChecks(schema, value)),
      this.given(value.is.text, this.textChecks(schema, value)),
      this.given(value.is.list, this.listChecks(schema, value)),
      this.given(value.is.object, this.objectChecks(schema, value)),
      ...this.branchChecks(schema, value),
    ]);
  }

  /** Exact where one schema describes each object. Where several do, it has only what must hold. */
  isListed(schema: ArgsSchema, value: Value): Claim {
    const { circuit } = this;
    const { ref, properties = [], prefixItems = [], items, closed, additionalProperties: rest } = schema;
    if (ref && Object.values(schema).filter((keyword) => keyword !== undefined).length === 1) {
      const key = `${value.id} is listed by ${keyOf(ref.schema)}`;
      const isListed = circuit.deferred(key, () => this.isListed(ref.schema, value));
      return this.given(circuit.or([value.is.object, value.is.list]), [isListed]);
    }
    const names = listedNames(schema);
    const everyName = withBranches([schema]).flatMap(listedNames);
    const lone = names.filter((name) => !everyName.some((other) => mayBeTwins(name, other)));
    const checks = lone.map((name) => not(value.member(name).hasTwin));
    const isShared = branchesOf(schema).length > 0 || schema.patternProperties !== undefined;
    if (isShared) {
      const refused = () => [...value.members].filter(([name]) => !admitsField(schema, [name]));
      const key = `${value.id} has a key refused by ${keyOf(schema)}`;
      checks.push(not(circuit.deferred(key, () => circuit.or(refused().map(([, member]) => member.isPresent)))));
    } else {
      for (const [name, child] of properties) checks.push(this.ifPresent(value.member(name), child, "isListed"));
      if (closed && !rest) checks.push(not(value.hasKeyOutside(names)));
      if (items && prefixItems.length === 0 && mayList(items)) checks.push(this.everyItem(value, items, "isListed"));
    }
    const others = [...prefixItems, rest, schema.contains?.schema, prefixItems.length > 0 ? items : undefined];
    if (lone.length < names.length || (isShared && mayList(schema)) || others.some(mayList)) {
      checks.push(
        this.given(circuit.or([value.is.object, value.is.list]), [this.free(value, `list ${keyOf(schema)}`)]),
      );
    }
    return circuit.and(checks);
  }

  private isOfType(type: JsonType, { is, number }: Value): Claim {
    if (type === "integer") return this.circuit.and([is.number, number.multipleOf("1")]);
    if (type === "boolean") return this.circuit.or([is.true, is.false]);
    return is[type === "string" ? "text" : type === "array" ? "list" : type];
  }

  private equals(literal: Literal, { is, number, text }: Value): Claim {
    if (literal.type === "boolean") return literal.value ? is.true : is.false;
    if (literal.type === "text") return this.circuit.and([is.text, text.equals(literal.value)]);
    return this.circuit.and([is.number, number.atMost(literal.value), not(number.below(literal.value))]);
  }

  private numberChecks({ bounds = [], multipleOf }: ArgsSchema, { number }: Value): Claim[] {
    const checks = bounds.map(({ operator, bound }) => {
      const isUnder = operator === "lt" || operator === "gte" ? number.below(bound) : number.atMost(bound);
      return operator === "lt" || operator === "lte" ? isUnder : not(isUnder);
    });
    return multipleOf ? [...checks, number.multipleOf(multipleOf)] : checks;
  }

  private textChecks({ minLength, maxLength, patterns = [] }: ArgsSchema, value: Value): Claim[] {
    const matches = patterns.map(({ regex }) =>
      value.text.matches({ kind: "matches", text: regex, ignoreCase: false }),
    );
    return [...lengthChecks(value, minLength, maxLength), ...matches];
  }

  private listChecks(schema: ArgsSchema, value: Value): Claim[] {
    const { prefixItems = [], items, contains } = schema;
    const checks = [
      ...lengthChecks(value, schema.minItems, schema.maxItems),
      ...prefixItems.map((item, index) => this.ifPresent(value.list.item(index), item, "fits")),
    ];
    const onlyIfLongerThan = (count: number, key: string) =>
      this.given(value.list.isLongerThan(count), [this.free(value, key)]);
    if (items && prefixItems.length === 0) checks.push(this.everyItem(value, items, "fits"));
    else if (items) checks.push(onlyIfLongerThan(prefixItems.length, `items ${keyOf(schema)}`));
    if (contains?.min) checks.push(value.list.some(keyOf(contains), (item) => this.fits(contains.schema, item)));
    if (contains && (contains.min > 1 || contains.max !== undefined)) checks.push(this.free(value, keyOf(contains)));
    if (schema.uniqueItems) checks.push(onlyIfLongerThan(1, "unique"));
    return checks;
  }

  private objectChecks(schema: ArgsSchema, value: Value): Claim[] {
    const { properties = new Map(), required = [], additionalProperties: rest, patternProperties } = schema;
    const checks = [
      ...Array.from(properties, ([name, child]) => this.ifPresent(value.member(name), child, "fits")),
      ...required.map((name) => value.member(name).isPresent),
    ];
    if (rest && !patternProperties && Object.keys(rest).length > 0) {
      const mayFit = refusesEverything(rest) ? [] : [this.free(value, `rest ${keyOf(schema)}`)];
      checks.push(this.circuit.or([not(value.hasKeyOutside([...properties.keys()])), ...mayFit]));
    }
    if (patternProperties || schema.propertyNames || schema.minProperties || schema.maxProperties !== undefined) {
      checks.push(this.free(value, `keys ${keyOf(schema)}`));
    }
    return checks;
  }

  private branchChecks(schema: ArgsSchema, value: Value): Claim[] {
    const { circuit } = this;
    const { ref, allOf = [], anyOf, oneOf, conditionals = [] } = schema;
    const fits = (branch: ArgsSchema | undefined) => (branch ? this.fits(branch, value) : ALWAYS);
    const exactlyOne = (claims: Claim[]) =>
      circuit.or(
        claims.map((_, one) => circuit.and(claims.map((claim, index) => (index === one ? claim : not(claim))))),
      );
    return [
      ref ? circuit.deferred(`${value.id} fits ${keyOf(ref.schema)}`, () => fits(ref.schema)) : ALWAYS,
      ...allOf.map(fits),
      anyOf ? circuit.or(anyOf.map(fits)) : ALWAYS,
      oneOf ? exactlyOne(oneOf.map(fits)) : ALWAYS,
      schema.not ? not(fits(schema.not)) : ALWAYS,
      ...conditionals.flatMap(({ condition, whenMet, otherwise }) => {
        const isMet = fits(condition);
        return [this.given(isMet, [fits(whenMet)]), this.given(not(isMet), [fits(otherwise)])];
      }),
    ];
  }

  private everyItem(value: Value, schema: ArgsSchema, half: "fits" | "isListed"): Claim {
    return not(value.list.some(`not ${half} ${keyOf(schema)}`, (item) => not(this[half](schema, item))));
  }

  private ifPresent(value: Value, schema: ArgsSchema, half: "fits" | "isListed"): Claim {
    return this.given(value.isPresent, [this[half](schema, value)]);
  }

  private given(premise: Claim, checks: Claim[]): Claim {
    return this.circuit.or([not(premise), this.circuit.and(checks)]);
  }

  /** That a check which is not followed here passes. */
  private free(value: Value, check: string): Claim {
    const fails = this.circuit.free(`${value.id} fails ${check}`);
    this.oddities.add(fails);
    return not(fails);
  }
}

function lengthChecks({ length }: Value, least: number | undefined, most: number | undefined): Claim[] {
  return [least ? not(length.below(`${least}`)) : ALWAYS, most === undefined ? ALWAYS : length.atMost(`${most}`)];
}

/** Whether the schema might have a say about which keys are listed, in its own value or under it. */
function mayList(schema: ArgsSchema | undefined): boolean {
  return withBranches(schema ? [schema] : []).some((branch) => {
    const { closed, items, prefixItems, contains, additionalProperties, not: negated, conditionals } = branch;
    const below = items ?? prefixItems ?? contains ?? additionalProperties ?? negated ?? conditionals;
    return closed || below !== undefined || listedNames(branch).length > 0;
  });
}
