import { describe, expect, test } from "vitest";
import { conditionFrom, policyFrom } from "../support/policy.js";

const PROJECT = { root: "/home/ada/shop", home: "/home/ada" };
const WINDOWS = { root: "C:\\work\\shop" };

function judges(context, rows) {
  test.each(rows)("%s against %s is %s", (glob, path, expected) => {
    expect(conditionFrom({ when: { "args.path": { glob } } })({ args: { path }, context })).toBe(expected);
  });
}

describe("in a known project", () => {
  judges(PROJECT, [
    ["src/**", "src/a/b.ts", "true"],
    ["src/**", "src", "true"],
    ["src/", "src/a", "true"],
    ["src/**", "./src//a/./b.ts", "true"],
    ["src/**", "src\\a\\b.ts", "true"],
    ["src/**", "/home/ada/shop/src/a", "true"],
    ["src/**", "~/shop/src/a", "true"],
    ["src/**", "../shop/src/a", "true"],
    ["src/**", "src/../deploy.sh", "false"],
    ["src/**", "src-old/a", "false"],
    ["src/**", "/home/ada/shop2/src/a", "false"],
    ["src/**", "SRC/a", "unknown"],
    ["src/**", "/HOME/ada/shop/src/a", "unknown"],
    ["src/**", "src\\a/../b", "unknown"],
    ["src/**", "~root/src/a", "unknown"],
    ["src/**", "src/a\0/b", "unknown"],
    ["src/**", "file:///home/ada/shop/src/a", "unknown"],
    ["src/*.ts", "src/.a.ts", "true"],
    ["src/*.ts", "src/a/b.ts", "false"],
    ["src/**/*.{ts,js}", "src/b.js", "true"],
    ["log[0-9]/?.txt", "log4/é.txt", "true"],
    ["log[!0-9]/*", "log4/a", "false"],
    ["./**", "a/b", "true"],
    ["./**", "../other/b", "false"],
    ["../lib/**", "/home/ada/lib/a", "true"],
    [".env*", "app/.env.local", "true"],
    [".env*", "/etc/.env", "unknown"],
    [".env*", ".env/bin/python", "unknown"],
    [".env*", "/etc/hosts", "false"],
    ["**/.keys/**", ".cache/.keys", "true"],
    ["**/.keys/**", "/srv/.keys/a", "unknown"],
    ["~/.ssh/**", "../.ssh/config", "true"],
    ["/etc/**", "../../../../../etc/hosts", "true"],
    ["caf\u00e9/**", "cafe\u0301/a", "unknown"],
    ["*.key", "a.\u212aey", "unknown"],
  ]);
});

describe("from another current folder", () => {
  judges({ ...PROJECT, cwd: "/home/ada/shop/src" }, [
    ["src/**", "a.ts", "true"],
    ["src/**", "../a.ts", "false"],
    ["**/src/*", "a.ts", "true"],
  ]);
});

describe("with no root", () => {
  judges({}, [
    ["src/**", "src/a", "true"],
    ["src/**", "docs/a", "false"],
    ["src/**", "/shop/src/a", "unknown"],
    ["src/**", "../shop/src/a", "unknown"],
    ["/etc/**", "/etc/hosts", "true"],
    ["/etc/**", "hosts", "unknown"],
    ["~/.ssh/**", "~/.ssh/config", "true"],
    ["~/.ssh/**", "/home/ada/.ssh/config", "unknown"],
    [".env*", "/shop/a.ts", "false"],
  ]);
});

describe("on Windows", () => {
  judges(WINDOWS, [
    ["src/**", "c:\\work\\shop\\src\\a.ts", "true"],
    ["src/**", "C:/work/shop/src/../a.ts", "false"],
    ["src/**", "D:\\work\\shop\\src\\a.ts", "false"],
    ["src/**", "\\work\\shop\\src\\a.ts", "unknown"],
    ["src/**", "C:src\\a.ts", "unknown"],
  ]);
});

test("a list may have more patterns than one group holds", () => {
  const glob = Array.from({ length: 100 }, (_, index) => `team${index}/**`);
  const judge = conditionFrom({ when: { "args.path": { glob } } });
  expect(["team0/a", "team99/a", "team100/a"].map((path) => judge({ args: { path } }))).toEqual([
    "true",
    "true",
    "false",
  ]);
});

test.each([
  ["!src/**", "cannot start with `!`"],
  ["src/[a", "is not closed"],
  ["[z-a]", "runs backwards"],
  ["*/../a", "cannot follow a wildcard"],
  ["~bob/a", "only `~` alone"],
  ["{a,b}".repeat(9), "more than 256 patterns"],
])("the pattern %s is refused", (glob, message) => {
  expect(() => policyFrom({ rules: [{ tool: "t", action: "block", when: { "args.path": { glob } } }] })).toThrow(
    message,
  );
});

test.each([
  ["C:\\shop", "site.key.", "unknown"],
  ["C:\\shop", "site.key ", "unknown"],
  ["C:\\shop", "C:\\shop\\site.key::$DATA", "unknown"],
  ["C:\\shop", "payroll.\\may.csv", "unknown"],
  ["C:\\shop", "C:\\shop\\.\\src\\..\\notes.txt", "false"],
  ["/shop", "site.key.", "false"],
])("other names for a file on Windows: in %s, %j is %s", (root, path, truth) => {
  const isClosed = conditionFrom({ when: { "args.path": { glob: ["*.key", "payroll/**"] } } });
  expect(isClosed({ args: { path }, context: { root } })).toBe(truth);
});
