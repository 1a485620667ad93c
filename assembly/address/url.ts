// `host` and `url`. A URL must be spelt `scheme://[user@]host[:port][/path][?query][#fragment]`. Parsers repair
// anything else in different ways, so it is unknown.

import { mark, rewind } from "../arena";
import { Buffer } from "../buffer";
import { findByte, isDigit, isLetter, lowerAscii } from "../bytes";
import { Char } from "../char";
import { List, link } from "../image";
import { Value } from "../json/value";
import { HostPatterns, UrlGroup } from "../layout/address";
import { TextEntry } from "../layout/text-set";
import { Truth } from "../layout/value";
import { matchingGroups } from "../matcher";
import { findText } from "../text-set";
import { findHost, matchedBytes, readHost } from "./host";
import { writePath } from "./url-path";

const MAX_PORT = 65535;
const COLON_AND_SLASHES = Char.Colon | (Char.Slash << 8) | (Char.Slash << 16);
const FILE = Char.F | (Char.I << 8) | (Char.L << 16) | (Char.E << 24);

// Of the URL that was read last.
let scheme = changetype<Buffer>(0);
let port = 0;
let pathStart: usize = 0;

export function testHost(patterns: usize, text: Value): Truth {
  const before = mark();
  const host = readUrl(text);
  let truth = Truth.Unknown;
  if (host) {
    if (!findHost(link<usize>(patterns, HostPatterns.Hosts), host, host.length)) truth = Truth.False;
    else if (findText(link<usize>(patterns, HostPatterns.Schemes), scheme.start, scheme.length)) truth = Truth.True;
  }
  rewind(before);
  return truth;
}

export function testUrl(hosts: usize, text: Value): Truth {
  const before = mark();
  const host = readUrl(text);
  const truth = host ? matchUrl(hosts, host, text.start + text.length) : Truth.Unknown;
  rewind(before);
  return truth;
}

function matchUrl(hosts: usize, host: Buffer, end: usize): Truth {
  if (!findHost(hosts, host, host.length)) return Truth.False;
  const pathEnd = findByte(pathStart, findByte(pathStart, end, Char.Hash), Char.Question);
  const subject = scheme.byte(Char.Colon);
  if (port >= 0) subject.integer(port);
  const originBytes = subject.length;
  // False, unknown and true are 0, 1 and 2: the number of readings that match.
  let truth = Truth.False;
  for (let group = UrlGroup.Strict; group <= UrlGroup.Loose; group++) {
    subject.length = originBytes;
    if (!writePath(subject, pathStart, pathEnd, group === UrlGroup.Loose)) return Truth.Unknown;
    let groups: u64 = 0;
    for (let entry = findHost(hosts, host, host.length); entry; entry = findHost(hosts, host, matchedBytes - 1)) {
      groups |= matchingGroups(link<List>(entry, TextEntry.Value), subject.start, subject.length);
    }
    truth += (i32(groups) >> group) & 1;
  }
  return truth;
}

/** Returns the host, or null. */
function readUrl(text: Value): Buffer | null {
  let at = text.start;
  const end = at + text.length;
  if (hasControlCharacter(at, end) || load<u8>(end - 1) === Char.Space) return null;
  scheme = Buffer.create();
  for (; at < end; at++) {
    const byte = lowerAscii(load<u8>(at));
    const canFollow = isDigit(byte) || byte === Char.Plus || byte === Char.Minus;
    if (!isLetter(byte) && !(canFollow && scheme.length)) break;
    scheme.byte(byte);
  }
  if (!scheme.length || at + 3 > end || (load<u32>(at) & 0xffffff) !== COLON_AND_SLASHES) return null;

  // Whatever its host, some readers take a file URL for a path on their own machine.
  if (scheme.length === 4 && load<u32>(scheme.start) === FILE) return null;

  const authority = at + 3;
  let hostStart = authority;
  for (at = authority; at < end; at++) {
    const byte = i32(load<u8>(at));
    if (byte === Char.Slash || byte === Char.Question || byte === Char.Hash) break;
    if (byte === Char.Space || byte === Char.Backslash || byte === Char.Semicolon || byte >= Char.Delete) return null;
    // curl expands braces, so `{a.example/,}@b.example` would reach both hosts.
    if (byte === Char.OpenBrace || (byte === Char.At && hostStart !== authority)) return null;
    if (byte === Char.At) hostStart = at + 1;
  }
  pathStart = at;
  if (findByte(authority, hostStart, Char.OpenBracket) < hostStart) return null;
  const isIpv6 = load<u8>(hostStart) === Char.OpenBracket;
  const hostEnd = findByte(isIpv6 ? findByte(hostStart, at, Char.CloseBracket) : hostStart, at, Char.Colon);
  port = -1;
  for (at = hostEnd + 1; at < pathStart; at++) {
    port = max(port, 0) * 10 + load<u8>(at) - Char.Zero;
    if (!isDigit(load<u8>(at)) || port > MAX_PORT) return null;
  }
  return readHost(hostStart, hostEnd);
}

export function hasControlCharacter(at: usize, end: usize): bool {
  for (; at < end; at += 16) {
    const found = i8x16.bitmask(i8x16.lt_u(v128.load(at), i8x16.splat(i8(Char.Space))));
    if (found) return at + ctz(found) < end;
  }
  return false;
}
