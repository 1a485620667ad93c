// Times things side by side. The contenders take turns in short rounds, so that a busy spell hits them all, and each
// is given its median round.

const ROUNDS = 21;
const ROUND_MS = 15;
const WARM_UP_MS = 250;

/**
 * Microseconds for one input, for each contender.
 * @template Input
 * @param {Record<string, { inputs: Input[], run: (input: Input) => unknown }>} contenders
 * @returns {Record<string, number>}
 */
export function microsecondsEach(contenders) {
  const timers = Object.entries(contenders).map(([name, { inputs, run }]) => ({
    name,
    time: timerFor(inputs, run),
    rounds: [],
  }));
  for (const { time } of timers) time(WARM_UP_MS);
  for (let round = 0; round < ROUNDS; round++) for (const { time, rounds } of timers) rounds.push(time(ROUND_MS));
  return Object.fromEntries(timers.map(({ name, rounds }) => [name, median(rounds)]));
}

/**
 * @param {number[]} values
 * @returns {number}
 */
export function median(values) {
  return values.toSorted((left, right) => left - right)[values.length >> 1];
}

/**
 * Prints rows as a Markdown table, with numbers to three digits.
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 */
export function printTable(header, rows) {
  const cell = (value) => (typeof value === "number" ? Number(value.toPrecision(3)).toLocaleString("en") : value);
  const lines = [header, header.map(() => "---"), ...rows.map((row) => row.map(cell))];
  console.log(`${lines.map((line) => `| ${line.join(" | ")} |`).join("\n")}\n`);
}

/**
 * Each contender gets its own copy of the loop, so that V8 optimises it for that contender alone.
 * @template Input
 * @param {Input[]} inputs
 * @param {(input: Input) => unknown} run
 * @returns {(milliseconds: number) => number}
 */
function timerFor(inputs, run) {
  const loop = new Function(
    "inputs",
    "run",
    `let last; for (const input of inputs) last = run(input); return last; // ${Math.random()}`,
  );
  return (milliseconds) => {
    const start = performance.now();
    let done = 0;
    do {
      loop(inputs, run);
      done += inputs.length;
    } while (performance.now() - start < milliseconds);
    return ((performance.now() - start) * 1000) / done;
  };
}
