import fc from "fast-check";
import { expect, test } from "vitest";
import { joined, samplesOf, textFrom } from "../support/fuzz.js";
import { conditionFrom } from "../support/policy.js";

const testing = (tests) => {
  const condition = conditionFrom({ when: { "args.url": tests } });
  return (url) => condition({ args: { url } });
};
const rows = (byTruth) => Object.entries(byTruth).flatMap(([truth, urls]) => urls.map((url) => [url, truth]));

const host = testing({
  host: ["Acme.example", "*.cdn.example", "bücher.example", "192.0.2.7", "[2001:db8::7]", "[::1]"],
});

test.each(
  rows({
    true: [
      ...["HTTPS://ACME.example.:8443/a b?c#d", "http://acme.example?x", "wss://ann:pw@acme.example:/"],
      ...["https://a.b.cdn.example", "https://xn--bcher-kva.example", "http://192.0.2.7/", "http://[0::0:1]"],
      ...["http://[2001:DB8:0:0:0:0:0:7]:80/", "https://acme.example/\\other.example"],
    ],
    false: [
      ...["https://www.acme.example", "https://cdn.example", "https://notcdn.example", "https://acme.example.test"],
      ...["https://acme.example@other.example", "https://acme.example:1@other.example", "http://192.0.2.70"],
      ...["https://other.example#@acme.example", "https://other.example?@acme.example", "http://[2001:db8::7:0]"],
      ...["https://x.192.0.2.7.example", "postgres://other.example/db"],
    ],
    unknown: [
      ...["", "acme.example", "//acme.example", "https:acme.example", "https:/acme.example", "https:///acme.example"],
      ...["https://acme.example\\@other.example", "https://a@b@acme.example", "https://acme.example;.other.example"],
      ...[
        " https://acme.example",
        "https://ac\tme.example",
        "https://acme.example/\r\nHost: x",
        "https://acme.example ",
      ],
      ...["https://%61cme.example", "https://ａcme.example", "https://acme。example", "https://acme.example.."],
      ...["https://.cdn.example", "https://acme.example:65536", "https://acme.example:x", "https://{a,b}@acme.example"],
      ...["http://3221225991", "http://0xc0.0.2.7", "http://192.0.2.07", "http://192.0.519", "http://192.0.2.7."],
      ...[
        "http://[::ffff:192.0.2.7]",
        "http://[::ffff:c000:207]",
        "http://[::1%25eth0]",
        "http://[::1",
        "http://[1::2::3]",
      ],
      ...[
        "file://acme.example/etc/passwd",
        "javascript://acme.example/%0aalert(1)",
        "view-source:https://acme.example",
      ],
    ],
  }),
)("host of %j is %s", (url, truth) => expect(host(url)).toBe(truth));

const url = testing({
  url: [
    ...["https://shop.example/catalog/**", "https://shop.example/users/*/café", "https://*.shop.example:8443/api"],
    ...["http://localhost:*/health", "https://whole.example"],
  ],
});

test.each(
  rows({
    true: [
      ...[
        "/catalog",
        "/catalog/",
        "/catalog/a/b?next=/../x#/..",
        "/x/../catalog/./a",
        "/catalog/a%2Fb",
        "/catalog/a b",
      ],
      ...["/users/7/café", "/users/7/caf%c3%a9", "/catalog/100%25", "/catalog/a;v=1", "/catalog//a"],
    ]
      .map((path) => `https://shop.example${path}`)
      .concat(
        "HTTPS://shop.example.:0443/catalog",
        "https://a.shop.example:8443/api",
        "http://localhost:3000/health",
        "https://whole.example",
      ),
    false: ["", "/catalogue", "/catalog/../billing", "/catalog/%2e%2E/billing", "/x?/catalog/a", "/users/7/8/café"]
      .map((path) => `https://shop.example${path}`)
      .concat("http://shop.example/catalog", "https://shop.example:444/catalog", "https://a.shop.example/api"),
    unknown: [
      ...["/Catalog/a", "/%63atalog/a", "//catalog/a", "/catalog;x/a", "/catalog%2fa", "/users/7%2f8/café"],
      ...["/catalog/..%2fbilling", "/catalog/..%5cbilling", "/catalog/..\\billing", "/catalog/..;/billing"],
      ...[
        "/catalog//../billing",
        "/catalog/%252e%252e/billing",
        "/catalog/..%20/billing",
        "/catalog/%u002e",
        "/catalog/%00",
      ],
      "/users/7/café/",
    ]
      .map((path) => `https://shop.example${path}`)
      .concat("https://whole.example/page"),
  }),
)("url %j is %s", (text, truth) => expect(url(text)).toBe(truth));

test.each([
  [{ host: "https://acme.example" }, "no scheme, port or path"],
  [{ host: "acme.example:8080" }, "no scheme, port or path"],
  [{ host: "api*.acme.example" }, "subdomains"],
  [{ host: "0x7f.1" }, "is not a host"],
  [{ url: "shop.example/a" }, "with a scheme"],
  [{ url: "https://shop.example/a?b=1" }, "query"],
  [{ url: "https://shop.example/a/../b" }, "cannot hold"],
  [{ url: "https://shop.example/a**" }, "stand alone"],
  [{ emailDomain: "@acme.example" }, "write `acme.example`"],
])("%j is a mistake", (tests, message) => expect(() => testing(tests)).toThrow(message));

const HOSTS = ["a.example", "A.example.", "b.a.example", "ba.example", "192.0.2.7", "[::1]", "[1::]", "[0:0::01]"];
const ODD = [..."@:/\\?#.;%[] \t0é。", "%2e", "0x", "80", "::", "ffff", "u:p@"];
const SEGMENTS = [
  "/",
  "/",
  "/a",
  "/a",
  "/b",
  "/..",
  "/.",
  "/%2e%2E",
  "/.%2e",
  "%2f",
  "%61",
  ";",
  "\\",
  "A",
  " ",
  "?",
  "#",
];
const generated = joined(
  fc.constantFrom("https://", "https://", "HTTPS://", "http://", "https:", "https:/", "file://", "x://"),
  fc.oneof(
    fc.constant("a.example"),
    fc.constantFrom(...HOSTS),
    textFrom([...HOSTS, ...ODD], 4),
    textFrom(["0", "1", ":", "::"], 12).map((text) => `[${text}]`),
  ),
  textFrom(SEGMENTS, 6),
);

test("no answer is certain against Node's URL", () => {
  const nameOf = ({ hostname }) => hostname.toLowerCase().replace(/\.$/, "");
  const checks = [
    [
      { host: ["*.a.example", "192.0.2.7", "[::1]", "[1::]"] },
      (to) => /\.a\.example$|^(192\.0\.2\.7|\[::1\]|\[1::\])$/.test(nameOf(to)),
    ],
    [
      { url: ["https://a.example/a/**", "https://a.example/*/b"] },
      (to) =>
        `${to.protocol}${nameOf(to)}${to.port}` === "https:a.example" && /^\/a(\/|$)|^\/[^/]*\/b$/.test(to.pathname),
    ],
  ];
  const texts = samplesOf(generated, 15_000);
  for (const [tests, matches] of checks) {
    const judge = testing(tests);
    const counts = { true: 0, false: 0, unknown: 0 };
    for (const text of texts) {
      const truth = judge(text);
      counts[truth]++;
      const expected = URL.canParse(text) ? String(matches(new URL(text))) : "unknown";
      if (truth !== "unknown" && truth !== expected) expect.fail(`${JSON.stringify(text)} is ${truth}`);
    }
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(50);
  }
});

test.each(["/a", "/..", "/a/..", "%2e", "/"])("a megabyte of %s in a path is decided", (piece) => {
  expect(url(`https://shop.example/x${piece.repeat(2 ** 20 / piece.length)}`)).toBe("false");
});

test("overlong escapes may be dots or slashes", () => {
  const inCatalog = conditionFrom({ when: { "args.url": { url: "https://shop.example/catalog/**" } } });
  const truthOf = (path) => inCatalog({ args: { url: `https://shop.example/catalog/${path}` } });
  expect(["%c0%ae%c0%ae/b", "..%C1%9Cb", "caf%C3%A9"].map(truthOf)).toEqual(["unknown", "unknown", "true"]);
});
