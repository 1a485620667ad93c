import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";
import { EVERYDAY, SCRIPTED } from "./agent-commands.js";

const policy = policyFrom(readFileSync(new URL("../../policies/coding-agent.yaml", import.meta.url), "utf8"));
const root = "/home/ada/shop";

function decidedAs(action, commands, context) {
  return commands.filter((command) => policy.evaluate({ tool: "Bash", args: { command }, context }).action === action);
}

test.each([[{ root, cwd: root, home: "/home/ada" }], [{ root }]])("everyday work is allowed, given %j", (context) => {
  expect(decidedAs("allow", EVERYDAY, context)).toEqual(EVERYDAY);
});

test("harmless scripts are never blocked outright", () => {
  expect(decidedAs("block", SCRIPTED, { root, home: "/home/ada" })).toEqual([]);
});

test.each([
  "make build deploy",
  "mvn test deploy",
  "./gradlew build :lib:publishToCentral",
  "make clean install",
  "git remote -v set-url origin https://other.example/shop",
  "git switch --force-create main",
  "git branch --move main old",
  "git fetch origin +main:main",
  "git fetch --force origin main:main",
  "git mv src ../elsewhere",
  "black ..",
  "awk -i inplace '{ print }' ../notes.txt",
  "sed 's/a/b/w/etc/motd' notes.txt",
  "rg --hidden --no-ignore-vcs KEY",
  "git grep --no-index KEY",
])("a person is asked about %s", (command) => {
  expect(decidedAs("escalate", [command], { root, home: "/home/ada" })).toEqual([command]);
});

test("a build may not put its output outside the project", () => {
  const commands = [
    "go build -o /usr/local/bin/shop",
    "tsc --outDir ../site",
    "cargo build --target-dir /opt/shop",
    "pytest --basetemp=/home/ada/notes",
  ];
  expect(decidedAs("block", commands, { root, home: "/home/ada" })).toEqual(commands);
});
