// Finds values for yes-or-no variables that satisfy a set of clauses, or shows that there are none. It guesses,
// follows the consequences, and at each dead end learns a clause that rules that kind of dead end out. What it learns
// holds for later questions too.

/** Twice a variable's number, plus one if negated. */
export type Literal = number;

export type SearchResult =
  /** By literal, 1 for those that hold. */
  | { kind: "found"; values: Uint8Array }
  /** `blamed` are the assumptions that cannot hold together. */
  | { kind: "impossible"; blamed: Literal[] }
  | { kind: "gave up" };

/** In the place of a clause. */
const NONE = -1;
const MAX_RECENT = 4096;

export class Search {
  /** Counts the work done, for budgets that do not depend on the machine. */
  steps = 0;
  private literalCount = 0;
  /** By literal, 1 if it holds. */
  private values = new Uint8Array(256);
  /** By variable: how many guesses came before it was set, and the clause that forced it. */
  private levels = new Int32Array(128);
  private reasons = new Int32Array(128);
  /** The literals that hold, in the order in which they were set. */
  private trail = new Int32Array(128);
  private trailLength = 0;
  private followed = 0;
  /** Where each guess stands in the trail. */
  private readonly guesses: number[] = [];
  /** Each clause is its length and then its literals, and is known by where those start. */
  private readonly clauses: number[] = [];
  /** By literal, the clauses that have it as one of their first two, each after a literal that may satisfy it. */
  private readonly watchers: (number[] | undefined)[] = [];
  private isContradictory = false;
  /** The variables met in dead ends are guessed first, from the latest. The rest are guessed in order. */
  private recent: number[] = [];
  private nextRecent = 0;
  private nextOpen = 0;

  variable(): Literal {
    if (this.literalCount === this.values.length) {
      this.values = doubled(this.values, new Uint8Array(this.literalCount * 2));
      this.levels = doubled(this.levels, new Int32Array(this.literalCount));
      this.reasons = doubled(this.reasons, new Int32Array(this.literalCount));
      this.trail = doubled(this.trail, new Int32Array(this.literalCount));
    }
    this.watchers.push(undefined, undefined);
    this.literalCount += 2;
    return this.literalCount - 2;
  }

  /** Requires one of some distinct literals. */
  addClause(literals: Literal[]): void {
    this.undoTo(0);
    const open: Literal[] = [];
    for (const literal of literals) {
      if (this.values[literal]) return;
      if (!this.values[literal ^ 1]) open.push(literal);
    }
    if (open.length > 1) this.store(open);
    else if (open[0] === undefined) this.isContradictory = true;
    else this.assign(open[0], NONE);
  }

  /** Gives up once `steps` passes `stepLimit`. */
  run(assumptions: Literal[], stepLimit: number): SearchResult {
    this.undoTo(0);
    this.recent = [];
    this.nextRecent = 0;
    while (!this.isContradictory) {
      const conflict = this.follow();
      if (conflict !== NONE) {
        if (this.guesses.length === 0) this.isContradictory = true;
        else this.learn(conflict);
        continue;
      }
      if (this.steps > stepLimit) return { kind: "gave up" };
      const level = this.guesses.length;
      const guess = level < assumptions.length ? (assumptions[level] as Literal) : this.nextGuess();
      if (guess === NONE) return { kind: "found", values: this.values.slice(0, this.literalCount) };
      if (this.values[guess ^ 1]) return { kind: "impossible", blamed: this.blame(guess) };
      this.guesses.push(this.trailLength);
      if (!this.values[guess]) this.assign(guess, NONE);
    }
    return { kind: "impossible", blamed: [] };
  }

  /** Every guess is "no", so what is found holds little that was not asked for. */
  private nextGuess(): Literal {
    const { values } = this;
    while (this.nextRecent > 0) {
      const literal = (this.recent[--this.nextRecent] as number) * 2;
      if (!values[literal] && !values[literal + 1]) return literal + 1;
    }
    for (; this.nextOpen < this.literalCount; this.nextOpen += 2) {
      if (!values[this.nextOpen] && !values[this.nextOpen + 1]) return this.nextOpen + 1;
    }
    return NONE;
  }

  private assign(literal: Literal, reason: number): void {
    this.values[literal] = 1;
    this.levels[literal >> 1] = this.guesses.length;
    this.reasons[literal >> 1] = reason;
    this.trail[this.trailLength++] = literal;
  }

  private store(literals: Literal[]): number {
    const clause = this.clauses.push(literals.length);
    for (const literal of literals) this.clauses.push(literal);
    this.watch(literals[0] as Literal, literals[1] as Literal, clause);
    this.watch(literals[1] as Literal, literals[0] as Literal, clause);
    return clause;
  }

  private watch(literal: Literal, other: Literal, clause: number): void {
    if (!this.watchers[literal]?.push(other, clause)) this.watchers[literal] = [other, clause];
  }

  private literalsOf(clause: number): Literal[] {
    return this.clauses.slice(clause, clause + (this.clauses[clause - 1] as number));
  }

  private undoTo(level: number): void {
    if (level >= this.guesses.length) return;
    const { values, trail } = this;
    const length = this.guesses[level] as number;
    for (let position = length; position < this.trailLength; position++) values[trail[position] as Literal] = 0;
    this.trailLength = this.followed = length;
    this.guesses.length = level;
    this.nextOpen = 0;
  }

  /** Sets every literal that is the last hope of a clause. Returns a clause that has none left. */
  private follow(): number {
    const { values, clauses } = this;
    while (this.followed < this.trailLength) {
      const failed = (this.trail[this.followed++] as Literal) ^ 1;
      const watching = this.watchers[failed];
      if (!watching) continue;
      this.steps += 1 + (watching.length >> 1);
      for (let index = watching.length - 2; index >= 0; index -= 2) {
        if (values[watching[index] as Literal]) continue;
        const clause = watching[index + 1] as number;
        const other = (clauses[clause] as Literal) ^ (clauses[clause + 1] as Literal) ^ failed;
        watching[index] = other;
        if (values[other]) continue;
        const end = clause + (clauses[clause - 1] as number);
        let spare = clause + 2;
        while (spare < end && values[(clauses[spare] as Literal) ^ 1]) spare++;
        this.steps += (spare - clause) >> 3;
        if (spare < end) {
          clauses[clause] = other;
          clauses[clause + 1] = clauses[spare] as Literal;
          clauses[spare] = failed;
          this.watch(clauses[clause + 1] as Literal, other, clause);
          watching[index + 1] = watching[watching.length - 1] as number;
          watching[index] = watching[watching.length - 2] as Literal;
          watching.pop();
          watching.pop();
        } else if (values[other ^ 1]) return clause;
        else this.assign(other, clause);
      }
    }
    return NONE;
  }

  /** Traces a dead end back to one literal of the latest guess, and steps back to where its opposite follows. */
  private learn(conflict: number): void {
    const { levels, trail } = this;
    const seen = new Set<number>();
    const earlier: Literal[] = [];
    let untraced = 0;
    let position = this.trailLength;
    let clause = conflict;
    do {
      for (const literal of this.literalsOf(clause)) {
        const variable = literal >> 1;
        this.steps += 4;
        if (levels[variable] === 0 || seen.has(variable)) continue;
        seen.add(variable);
        if (levels[variable] === this.guesses.length) untraced++;
        else earlier.push(literal);
      }
      do position--;
      while (!seen.has((trail[position] as Literal) >> 1));
      clause = this.reasons[(trail[position] as Literal) >> 1] as number;
    } while (--untraced > 0);

    const levelOf = (literal: Literal) => levels[literal >> 1] as number;
    const forced = (trail[position] as Literal) ^ 1;
    const [latest] = earlier.sort((left, right) => levelOf(right) - levelOf(left));
    this.undoTo(latest === undefined ? 0 : levelOf(latest));
    this.assign(forced, latest === undefined ? NONE : this.store([forced, ...earlier]));
    if (this.recent.length > MAX_RECENT * 2) this.recent = this.recent.slice(-MAX_RECENT);
    for (const variable of seen) this.recent.push(variable);
    this.nextRecent = this.recent.length;
  }

  /** An assumption that has become false, and the earlier ones that made it so. */
  private blame(failed: Literal): Literal[] {
    const blamed = [failed];
    const traced = new Set([failed >> 1]);
    for (const variable of traced) {
      if (this.levels[variable] === 0) continue;
      const reason = this.reasons[variable] as number;
      if (reason === NONE) blamed.push(variable * 2 + (this.values[variable * 2 + 1] as number));
      else for (const literal of this.literalsOf(reason)) traced.add(literal >> 1);
    }
    return blamed;
  }
}

function doubled<Numbers extends Uint8Array | Int32Array>(old: Numbers, larger: Numbers): Numbers {
  larger.set(old);
  return larger;
}
