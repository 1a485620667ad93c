/** What a test says, and what its negation says. */
export type Verb = [holds: string, fails: string];

export const COMPARISONS = {
  "==": ["is", "is not"],
  "!=": ["is not", "is"],
  "<": ["is under", "is at least"],
  "<=": ["is at most", "is over"],
  ">": ["is over", "is at most"],
  ">=": ["is at least", "is under"],
  in: ["is in", "is not in"],
} satisfies Record<string, Verb>;

export const TEXT_VERBS = {
  equals: COMPARISONS["=="],
  startsWith: ["starts with", "does not start with"],
  endsWith: ["ends with", "does not end with"],
  contains: ["contains", "does not contain"],
  matches: ["matches the pattern", "does not match the pattern"],
} satisfies Record<string, Verb>;
