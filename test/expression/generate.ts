// Seeded expressions and the calls that they read. All numbers are small multiples of a quarter, which are exact as doubles.

export function randomFrom(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

const WORDS = [
  "",
  "a",
  "b",
  "ab",
  "aba",
  "a,b",
  " a ",
  "Xy",
  "gift_card_1",
  "a long text that passes sixteen bytes, ab",
];
const WIDE_WORDS = ["é", "añb", 'q"\n', "日本"];
const NUMBERS = [0, 1, 2, 3, -1, 0.5, 2.25, -7.75, 100];
const TIMES = ["2024-02-29T23:59:59Z", "2024-03-01T00:00:00+01:00", "1969-12-31T12:30:05Z", "2100-01-01T00:00:00.5Z"];
const DURATIONS = ["1h", "90m", "24h", "1h30m", "45s"];
const TIME_PARTS = ["FullYear", "Month", "Date", "DayOfMonth", "DayOfWeek", "DayOfYear", "Hours", "Minutes", "Seconds"];

export function generateArgs({ below, pick }) {
  const listOf = (make) => Array.from({ length: below(4) }, make);
  const text = () => pick(below(5) ? WORDS : WIDE_WORDS);
  const number = () => pick(NUMBERS);
  const args = {
    n: number(),
    m: number(),
    s: text(),
    t: text(),
    flag: below(2) === 0,
    at: pick(TIMES),
    numbers: listOf(number),
    texts: listOf(text),
    rows: listOf(() => ({ id: text(), ...(below(6) > 0 && { price: number() }) })),
    prices: Object.fromEntries(listOf(() => [pick(["a", "b", "ab", "é"]), number()])),
  };
  return Object.fromEntries(Object.entries(args).filter(([name]) => name === "flag" || below(15) > 0));
}

/** A well-typed expression. CEL does not mix whole numbers with doubles, so each whole number is converted. */
export function generateExpression(random, type, depth, variables = []) {
  const { below, pick } = random;
  const [B, N, S, NS, SS, T] = ["boolean", "number", "text", "numbers", "texts", "time"].map(
    (wanted) => () => generateExpression(random, wanted, depth - 1, variables),
  );
  const v = `v${variables.length}`;
  const within = (bound, wanted) => generateExpression(random, wanted, depth - 1, [...variables, [v, bound]]);
  const inScope = (wanted, suffix = "") =>
    variables.filter(([, bound]) => bound === wanted).map(([name]) => name + suffix);
  const word = () => JSON.stringify(pick(WORDS));
  const range = () =>
    pick([
      [NS, "number"],
      [SS, "text"],
      [() => "args.rows", "row"],
    ]);
  const loop = (name, wanted) => {
    const [list, item] = range();
    return `${list()}.${name}(${v}, ${within(item, wanted)})`;
  };
  const duration = () => `duration("${pick(DURATIONS)}")`;
  const order = () => pick(["==", "!=", "<", "<=", ">", ">="]);

  const local = [
    ...inScope(type),
    ...inScope("row", { number: ".price", text: ".id" }[type]).filter((name) => name.includes(".")),
  ];
  if (depth <= 0 || below(8) === 0) {
    if (local.length > 0 && below(3) > 0) return pick(local);
    return pick(
      {
        boolean: ["args.flag", "has(args.n)", "has(args.prices.a)", "args.n > args.m", "args.s < args.t"],
        number: ["args.n", "args.m", "args.prices.a", `(${pick(NUMBERS).toFixed(2)})`],
        text: ["args.s", 'args["t"]', word()],
        numbers: ["args.numbers", "[1.0, 2.25]"],
        texts: ["args.texts", '["a", "ab", ""]'],
        time: ["timestamp(args.at)", `timestamp("${pick(TIMES)}")`],
      }[type],
    );
  }
  const same = () => generateExpression(random, type, depth - 1, variables);
  const anyType = [
    () => `(${B()} ? ${same()} : ${same()})`,
    () => `cel.bind(${v}, args.flag ? 1.0 : 2.5, ${within("number", type)})`,
  ];
  const forms = {
    boolean: [
      () => `(${B()} && ${B()})`,
      () => `(${B()} || ${B()})`,
      () => `!(${B()})`,
      () => `(${N()} ${order()} ${N()})`,
      () => `(${S()} ${order()} ${S()})`,
      () => `(${T()} ${order()} ${T()})`,
      () => `(${T()} - ${T()} ${order()} ${duration()})`,
      () => `((${B()}) == (${B()}))`,
      () => `(${NS()} == ${NS()})`,
      () => `(${N()} in ${NS()})`,
      () => `(${S()} in ${SS()})`,
      () => `(${S()} in args.prices)`,
      () => `${S()}.${pick(["startsWith", "endsWith", "contains"])}(${S()})`,
      () => `${S()}.matches("${pick(["^a", "b$", "a.+b", "^[a-z_]+[0-9]$"])}")`,
      () => loop("all", "boolean"),
      () => loop("exists", "boolean"),
      () => loop("exists_one", "boolean"),
      () => `args.prices.${pick(["all", "exists"])}(${v}, ${within("text", "boolean")})`,
    ],
    number: [
      () => `(${N()} ${pick(["+", "-", "*"])} ${N()})`,
      () => `(${N()} / ${pick(["2.0", "4.0"])})`,
      () => `(-${N()})`,
      () => `double(size(${pick([S, NS, SS])()}))`,
      () => `double(${S()}.${pick(["indexOf", "lastIndexOf"])}(${S()}))`,
      () => `double(${T()}.get${pick(TIME_PARTS)}())`,
      () => `${NS()}[${below(3)}]`,
      () => `args.prices[${S()}]`,
      () => `{"a": 1.0, "ab": ${N()}}[${S()} + ""]`,
      () => `{"a": 1.0, "": 2.0}[${S()} + ""]`,
    ],
    text: [
      () => `(${S()} + ${S()})`,
      () => `${S()}.trim()`,
      // No key differs from these only in case, which would be unknown here and absent in CEL.
      () => `"x-Y9".${pick(["lowerAscii", "upperAscii"])}()`,
      () => `${S()}.substring(${pick(["0", "1", "0, 1", "1, 3"])})`,
      () => `${SS()}.join(${S()})`,
      () => `${SS()}[${below(3)}]`,
    ],
    numbers: [
      () => `[${N()}, ${N()}]`,
      () => `(${NS()} + ${NS()})`,
      () => loop("map", "number"),
      () => `${NS()}.filter(${v}, ${within("number", "boolean")})`,
      () => `${NS()}.map(${v}, ${within("number", "boolean")}, ${within("number", "number")})`,
    ],
    texts: [
      () => `[${S()}, ${S()}]`,
      () => `${S()}.split(${pick(['","', '"a"', '"ab"'])})`,
      () => loop("map", "text"),
      () => `${SS()}.filter(${v}, ${within("text", "boolean")})`,
    ],
    time: [() => `(${T()} ${pick(["+", "-"])} ${duration()})`],
  }[type];
  return pick([...forms, ...forms, ...anyType])();
}
