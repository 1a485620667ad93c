// Reads JSON that the kernel has validated. `JSON.parse` would round long numbers, respell others and reorder keys.

export interface Field {
  /** As a policy would write it, such as `items[0].sku`. */
  path: string;
  /** A string's own characters, or anything else as it was written. */
  value: string;
  isString: boolean;
}

interface Container {
  path: string;
  /** For a list. */
  index?: number;
}

const PLAIN_KEY = /^[A-Za-z_]\w*$/;
const TOKEN_START = /\{\s*\}|\[\s*\]|[{}[\],"]|[^\s{}[\],:"]+/g;

/** Every value that holds no other, in the order written. */
export function* fieldsOf(json: string): Generator<Field> {
  const open: Container[] = [];
  let path: string | undefined = "";
  for (const { token } of tokensOf(json)) {
    const container = open.at(-1);
    if (token === "}" || token === "]") open.pop();
    else if (token === ",")
      path = container?.index === undefined ? undefined : `${container.path}[${++container.index}]`;
    else if (path === undefined) path = pathOfKey(container?.path ?? "", JSON.parse(token));
    else if (token === "{" || token === "[") {
      open.push({ path, index: token === "[" ? 0 : undefined });
      path = token === "[" ? `${path}[0]` : undefined;
    } else {
      const isString = token.startsWith('"');
      yield { path, value: isString ? JSON.parse(token) : token.replace(/\s/g, ""), isString };
    }
  }
}

/** An object's members, each as JSON text. */
export function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>();
  let depth = 0;
  let key: string | undefined;
  let start: number | undefined;
  for (const { token, at } of tokensOf(json)) {
    if (depth === 1) {
      if (key === undefined) key = JSON.parse(token);
      else if (token === "," || token === "}") {
        members.set(key, json.slice(start, at));
        key = start = undefined;
      } else start = at;
    }
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
  }
  return members;
}

/** Without colons. An empty object or list is one token. */
function* tokensOf(json: string): Generator<{ token: string; at: number }> {
  const starts = new RegExp(TOKEN_START);
  for (let found = starts.exec(json); found; found = starts.exec(json)) {
    if (found[0] === '"') starts.lastIndex = endOfString(json, found.index);
    yield { token: json.slice(found.index, starts.lastIndex), at: found.index };
  }
}

function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at + 1;
}

function pathOfKey(parent: string, key: string): string {
  if (!PLAIN_KEY.test(key)) return `${parent}["${key.replace(/["\\]/g, "\\$&")}"]`;
  return parent ? `${parent}.${key}` : key;
}
