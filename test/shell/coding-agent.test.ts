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

test.each([
  ["black /srv/other", "escalate"],
  ["prettier --write /srv/other", "escalate"],
  ["npx prettier --write '/srv/other'", "escalate"],
  ["ruff format src 2>&1 ~/other", "escalate"],
  ["black \\\n  /srv/other", "escalate"],
  [`black ${root}-old`, "escalate"],
  [`black ${root}/../other`, "escalate"],
  ["eslint --fix src/../..", "escalate"],
  ["npm test --prefix ../x", "escalate"],
  ["npm test --prefix=../x", "escalate"],
  ["cargo test --manifest-path /srv/other/Cargo.toml", "escalate"],
  ["make -C/srv/other", "escalate"],
  ["go test ../x/...", "escalate"],
  [`black ${root}`, "allow"],
  [`cd ${root} && python -m pytest ${root}/tests/test_cart.py -q`, "allow"],
  ["go test ./... > /dev/null 2> /dev/null", "allow"],
  ["npm test && ls /srv", "allow"],
  ["ls -la .env*", "allow"],
  ["test -f .env && echo found", "allow"],
  ["ls > .env", "block"],
  ["ls .env && cat .env", "block"],
  ["grep -rn item.key src", "escalate"],
  ["grep .env .gitignore", "escalate"],
  ["cat src/cart.ts | grep item.key", "escalate"],
  ["black /*/other", "escalate"],
  ["grep BEGIN site.key", "block"],
  ["grep -i token .env", "block"],
  ["gcc -o /usr/local/bin/shop shop.c", "block"],
  ["unzip site.zip -d /srv/other", "block"],
  ["curl --output-dir /srv/other -O https://acme.example/a", "block"],
  ["unzip site.zip -d vendor", "escalate"],
  ["gcc -O2 -o shop shop.c", "escalate"],
])("%j is decided as %s", (command, action) => {
  expect(decidedAs(action, [command], { root, home: "/home/ada" })).toEqual([command]);
});
