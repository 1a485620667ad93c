const MAX_RULES_NAMED = 5;

/** rule `a`; rules `a` and `b`; rules `a`, `b`, … and 9 more. */
export function namedRules(rules: { id: string }[]): string {
  const ids = [...new Set(rules.map(({ id }) => `\`${id}\``))];
  const shown =
    ids.length > MAX_RULES_NAMED + 1 ? [...ids.slice(0, MAX_RULES_NAMED), `${ids.length - MAX_RULES_NAMED} more`] : ids;
  const last = shown.pop();
  return shown.length > 0 ? `rules ${shown.join(", ")} and ${last}` : `rule ${last}`;
}
