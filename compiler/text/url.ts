// The patterns of `url`: a set of hosts, each with automata for the scheme, the port and the path.

import { UrlGroup } from "../../assembly/layout/address.js";
import { patternProblem } from "../automaton/index.js";
import { encodeMatcher } from "../image/matcher.js";
import { encodeTextSet } from "../image/text-set.js";
import type { TextPattern } from "../model.js";
import { DEFAULT_PORTS, hostKey, hostProblem } from "./host.js";
import type { StructuredTest } from "./structured.js";

const URL_PATTERN = /^(?<scheme>[a-z][a-z\d+-]*):\/\/(?<host>\[[^/]*\]|[^/:]+)(?::(?<port>\d+|\*))?(?<path>\/.*)?$/is;
const MAX_PORT = 65535;

interface UrlPattern {
  scheme: string;
  host: string;
  port?: string;
  path?: string;
}

export const url: StructuredTest = {
  problem(pattern) {
    if (/[?#]/.test(pattern)) {
      return { message: "`url` does not compare the query or the fragment", help: "end the pattern before it" };
    }
    if (/^file:/i.test(pattern)) return { message: "`url` cannot judge file URLs", help: "use `glob` for paths" };
    const parts = parse(pattern);
    if (!parts) {
      const help = "write it as in `https://shop.example/catalog/**`, or use `host` for any scheme and path";
      return { message: "expected a URL with a scheme and a host", help };
    }
    if (Number(parts.port) > MAX_PORT) return { message: `a port is at most ${MAX_PORT}` };
    const [odd] = /[\\{};\p{Cc}]|\/\/|\/\.\.?(?=\/|$)|%(?![2-9a-f][\da-f])|%(2f|5c|3b)/iu.exec(parts.path ?? "") ?? [];
    if (odd) return { message: `the path cannot hold \`${odd}\``, help: "write a plain path, or a list of them" };
    if (/[^/]\*\*|\*\*[^/]/.test(parts.path ?? "")) {
      return { message: "`**` must stand alone between slashes", help: "`*` matches within one segment" };
    }
    return hostProblem(parts.host) ?? patternProblem(regexOf(parts, UrlGroup.Loose));
  },

  encode(image, patterns) {
    const byHost = new Map<string, UrlPattern[]>();
    for (const parts of patterns.map(parse) as UrlPattern[]) {
      const key = hostKey(parts.host) as string;
      if (!byHost.get(key)?.push(parts)) byHost.set(key, [parts]);
    }
    const matchers = [...byHost].map(([key, all]) => {
      const groups = [UrlGroup.Strict, UrlGroup.Loose].map((group) => all.map((parts) => regexOf(parts, group)));
      return [key, encodeMatcher(image, groups)] as const;
    });
    return encodeTextSet(image, new Map(matchers));
  },
};

function parse(pattern: string): UrlPattern | undefined {
  return URL_PATTERN.exec(pattern)?.groups as UrlPattern | undefined;
}

function regexOf({ scheme, port, path }: UrlPattern, group: UrlGroup): TextPattern {
  const name = scheme.toLowerCase();
  const usual = DEFAULT_PORTS.get(name) ?? "";
  const ports = port === "*" ? "\\d*" : port === undefined || Number(port) === usual ? `(${usual})?` : Number(port);
  const isLoose = group === UrlGroup.Loose;
  // With no path, the author may have meant the front page or the whole site, so other pages are unknown.
  const paths = isLoose ? `${pathRegex((path ?? "/**").replace(/\/$/, ""), true)}/?` : pathRegex(path ?? "/", false);
  return { kind: "matches", text: `^${literal(name)}:${ports}${paths}$`, ignoreCase: isLoose };
}

/** Spells each character as `assembly/address/url-path.ts` does. */
function pathRegex(path: string, isLoose: boolean): string {
  return path.replace(/\/\*\*|%..|./gsu, (piece) => {
    if (piece === "/**") return "(/.*)?";
    if (piece === "*") return "[^/]*";
    if (!piece.startsWith("%")) return /[!-~]/.test(piece) ? literal(piece) : percentEncoded(piece);
    const character = String.fromCharCode(Number.parseInt(piece.slice(1), 16));
    return isLoose && /[!-~]/.test(character) ? literal(character) : piece.toUpperCase();
  });
}

function percentEncoded(character: string): string {
  return Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&");
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}
