// Finds values for yes-or-no variables that satisfy a set of clauses, or shows that there are none. It guesses,
// follows the consequences, and at each dead end learns a clause that rules that kind of dead end out. What it learns
// holds for later questions too, which is why the thousandth rule of a table costs little more than the first.

/** Twice a variable's number, plus one if negated. */
export type Literal = number;

export type SearchResult =
  /** By literal, 1 for those that hold. */
  | { kind: "found"; values: number[] }
  /** `blamed` are the assumptions that cannot hold together. */
  | { kind: "impossible"; blamed: Literal[] }
  | { kind: "gave up" };

type Clause = Literal[];

const ACTIVITY_GROWTH = 1.05;

export class Search {
  /** By literal: 1 true, -1 false, 0 open. */
  private readonly values: number[] = [];
  /** By literal, the clauses that have it as one of their first two. */
  private readonly watchers: Clause[][] = [];
  private readonly levels: number[] = [];
  private readonly reasons: (Clause | undefined)[] = [];
  private readonly trail: Literal[] = [];
  /** Where each guess stands in the trail. */
  private readonly guesses: number[] = [];
  private followed = 0;
  private contradictory = false;
  /** The variables met in dead ends, which are guessed first. The rest are guessed in order from `nextOpen`. */
  private readonly activity = new Map<number, number>();
  private activityStep = 1;
  private nextOpen = 0;
  /** Counts the work done, for budgets that do not depend on the machine. */
  steps = 0;

  variable(): Literal {
    this.watchers.push([], []);
    this.levels.push(0);
    this.reasons.push(undefined);
    return this.values.push(0, 0) - 2;
  }

  /** Requires one of some distinct literals. */
  addClause(literals: Literal[]): void {
    this.undoTo(0);
    if (literals.some((literal) => this.values[literal] === 1)) return;
    const open = literals.filter((literal) => this.values[literal] === 0);
    if (open.length > 1) this.watch(open);
    else if (open[0] === undefined) this.contradictory = true;
    else this.assign(open[0], undefined);
  }

  /** Gives up once `steps` passes `stepLimit`. */
  run(assumptions: Literal[], stepLimit: number): SearchResult {
    this.undoTo(0);
    this.activity.clear();
    this.activityStep = 1;
    while (!this.contradictory) {
      const conflict = this.follow();
      if (this.steps > stepLimit && !conflict) return { kind: "gave up" };
      if (conflict) {
        if (this.guesses.length === 0) this.contradictory = true;
        else this.learn(conflict);
        continue;
      }
      const guess = assumptions[this.guesses.length] ?? this.nextGuess();
      if (guess === undefined) return { kind: "found", values: this.values.slice() };
      if (this.values[guess] === -1) return { kind: "impossible", blamed: this.blame(guess) };
      this.guesses.push(this.trail.length);
      if (this.values[guess] === 0) this.assign(guess, undefined);
    }
    return { kind: "impossible", blamed: [] };
  }

  /** Every guess is "no", so what is found holds little that was not asked for. */
  private nextGuess(): Literal | undefined {
    let best: number | undefined;
    let bestActivity = 0;
    for (const [variable, activity] of this.activity) {
      if (activity > bestActivity && this.values[variable * 2] === 0) [best, bestActivity] = [variable, activity];
    }
    this.steps += this.activity.size >> 3;
    if (best !== undefined) return best * 2 + 1;
    while (this.values[this.nextOpen * 2]) this.nextOpen++;
    return this.nextOpen < this.levels.length ? this.nextOpen * 2 + 1 : undefined;
  }

  private assign(literal: Literal, reason: Clause | undefined): void {
    this.values[literal] = 1;
    this.values[literal ^ 1] = -1;
    this.levels[literal >> 1] = this.guesses.length;
    this.reasons[literal >> 1] = reason;
    this.trail.push(literal);
  }

  private watch(clause: Clause): void {
    this.watchers[clause[0] as Literal]?.push(clause);
    this.watchers[clause[1] as Literal]?.push(clause);
  }

  private undoTo(level: number): void {
    const length = this.guesses[level];
    if (length === undefined) return;
    while (this.trail.length > length) {
      const literal = this.trail.pop() as Literal;
      this.values[literal] = this.values[literal ^ 1] = 0;
    }
    this.guesses.length = level;
    this.followed = length;
    this.nextOpen = 0;
  }

  /** Sets every literal that is the last hope of a clause. Returns a clause that has none left. */
  private follow(): Clause | undefined {
    const { values, watchers, trail } = this;
    while (this.followed < trail.length) {
      const failed = (trail[this.followed++] as Literal) ^ 1;
      const clauses = watchers[failed] as Clause[];
      this.steps += 1 + clauses.length;
      for (let index = clauses.length - 1; index >= 0; index--) {
        const clause = clauses[index] as Clause;
        const other = (clause[0] === failed ? clause[1] : clause[0]) as Literal;
        if (values[other] === 1) continue;
        let spare = 2;
        while (spare < clause.length && values[clause[spare] as Literal] === -1) spare++;
        if (spare < clause.length) {
          clause[0] = other;
          clause[1] = clause[spare] as Literal;
          clause[spare] = failed;
          watchers[clause[1]]?.push(clause);
          clauses[index] = clauses[clauses.length - 1] as Clause;
          clauses.pop();
        } else if (values[other] === -1) return clause;
        else this.assign(other, clause);
      }
    }
    return undefined;
  }

  /** Traces a dead end back to one literal of the latest guess, and steps back to where its opposite follows. */
  private learn(conflict: Clause): void {
    const seen = new Set<number>();
    const earlier: Literal[] = [];
    let untraced = 0;
    let position = this.trail.length;
    let clause = conflict;
    do {
      for (const literal of clause) {
        const variable = literal >> 1;
        if (seen.has(variable) || this.levels[variable] === 0) continue;
        seen.add(variable);
        this.activity.set(variable, (this.activity.get(variable) ?? 0) + this.activityStep);
        if (this.levels[variable] === this.guesses.length) untraced++;
        else earlier.push(literal);
      }
      this.steps += clause.length * 4;
      do position--;
      while (!seen.has((this.trail[position] as Literal) >> 1));
      clause = this.reasons[(this.trail[position] as Literal) >> 1] as Clause;
    } while (--untraced > 0);

    const levelOf = (literal: Literal) => this.levels[literal >> 1] as number;
    const forced = (this.trail[position] as Literal) ^ 1;
    const learnt = [forced, ...earlier.sort((left, right) => levelOf(right) - levelOf(left))];
    this.undoTo(earlier[0] === undefined ? 0 : levelOf(earlier[0]));
    if (learnt.length > 1) this.watch(learnt);
    this.assign(forced, learnt);
    this.activityStep *= ACTIVITY_GROWTH;
    if (this.activityStep < 1e100) return;
    for (const [variable, activity] of this.activity) this.activity.set(variable, activity / this.activityStep);
    this.activityStep = 1;
  }

  /** An assumption that has become false, and the earlier ones that made it so. */
  private blame(failed: Literal): Literal[] {
    const blamed = [failed];
    const traced = new Set([failed >> 1]);
    for (const variable of traced) {
      if (this.levels[variable] === 0) continue;
      const reason = this.reasons[variable];
      if (!reason) blamed.push(variable * 2 + Number(this.values[variable * 2] !== 1));
      for (const literal of reason ?? []) traced.add(literal >> 1);
    }
    return blamed;
  }
}
