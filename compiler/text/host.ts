// The patterns of `host` and `emailDomain`, and the hosts in those of `url`.

import { HostPatterns } from "../../assembly/layout/address.js";
import { encodeTextSet } from "../image/text-set.js";
import type { ImageWriter, Ref } from "../image/writer.js";
import type { Problem } from "../source.js";
import type { StructuredTest } from "./structured.js";

/** In others, such as `file:` and `javascript:`, a host may stand in the URL and play no part. */
export const DEFAULT_PORTS: ReadonlyMap<string, number> = new Map(
  Object.entries({ http: 80, https: 443, ws: 80, wss: 443, ftp: 21 }),
);

export const host: StructuredTest = {
  problem: hostProblem,
  encode: (image, patterns) =>
    image.record({
      [HostPatterns.Hosts]: encodeHosts(image, patterns),
      [HostPatterns.Schemes]: encodeTextSet(image, DEFAULT_PORTS),
    }),
};

export const emailDomain: StructuredTest = {
  problem: (pattern) =>
    pattern.includes("@")
      ? { message: "expected a domain, not an address", help: `write \`${pattern.split("@").at(-1)}\`` }
      : hostProblem(pattern),
  encode: encodeHosts,
};

export function hostProblem(pattern: string): Problem | undefined {
  if (hostKey(pattern) !== undefined) return undefined;
  if (/\/|^[^:]*:\d+$/.test(pattern)) {
    return { message: "a host has no scheme, port or path", help: "write the host alone, or use the `url` test" };
  }
  if (pattern.includes("*")) {
    return { message: "`*` can only stand for the subdomains of a name", help: "write it as in `*.acme.example`" };
  }
  const help = "write a name such as `acme.example`, or an address such as `192.0.2.7` or `[2001:db8::7]`";
  return { message: `\`${pattern}\` is not a host`, help };
}

/** The pattern as `assembly/layout/address.ts` spells it, if it is one. */
export function hostKey(pattern: string): string | undefined {
  if (pattern === "*") return "";
  if (/^\[[\da-f:]+\]$/i.test(pattern)) return ipv6Key(pattern);
  const [, wildcard, name = ""] = /^(\*\.)?([^\s/\\:@?#%*]+?)\.?$/.exec(pattern) ?? [];
  const ascii = hostnameOf(name);
  if (!ascii || !/^[\w-]+(\.[\w-]+)*$/.test(ascii)) return undefined;
  if (/(^|\.)\d[^.]*$/.test(ascii)) return !wildcard && ascii === name && /^[\d.]+$/.test(name) ? ascii : undefined;
  return wildcard ? `.${ascii}` : ascii;
}

function ipv6Key(address: string): string | undefined {
  const halves = hostnameOf(address)?.slice(1, -1).split("::");
  if (!halves) return undefined;
  const [head = "", tail = ""] = halves.map((half) => half.replace(/(\w+):?/g, (_, group) => group.padStart(4, "0")));
  return `[${head}${tail.padStart(32 - head.length, "0")}`;
}

function hostnameOf(name: string): string | undefined {
  return URL.canParse(`http://${name}`) ? new URL(`http://${name}`).hostname : undefined;
}

function encodeHosts(image: ImageWriter, patterns: string[]): Ref {
  return encodeTextSet(image, new Map(patterns.map((pattern) => [hostKey(pattern) as string, 0])));
}
