/** Bounds the memory that a long-lived process keeps from earlier compiles. */
const MAX_KEY_CHARACTERS = 100_000;

/** Remembers results by their input, and forgets them all when it is full. */
export class RecentCache<Value> {
  private readonly values = new Map<string, Value>();
  private keyCharacters = 0;

  get(key: string, compute: () => Value): Value {
    let value = this.values.get(key);
    if (value === undefined) {
      value = compute();
      if (this.keyCharacters > MAX_KEY_CHARACTERS) {
        this.values.clear();
        this.keyCharacters = 0;
      }
      this.values.set(key, value);
      this.keyCharacters += key.length;
    }
    return value;
  }
}
