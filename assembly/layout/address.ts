// The patterns of `host`, `url` and `emailDomain`. Each has a text set of hosts, in lower case. `*.acme.example` is
// stored as `.acme.example`, `*` as the empty text, and an IPv6 address as `[` and its 32 digits.

export const enum HostPatterns {
  Hosts,
  /** A text set of the schemes in which the host says where a request goes. */
  Schemes,
}

/** For `url`, each host links to a matcher with these groups. It reads `https:8443/path`, or `https:/path`. */
export const enum UrlGroup {
  /** For the path as a browser sends it. */
  Strict,
  /** For the path as the most forgiving server reads it. */
  Loose,
}
