#!/usr/bin/env node
import { createRequire } from "node:module";
import { codingAgentNamed } from "./hook/hosts.js";

const args = process.argv.slice(2);

// A hook runs around every tool of a coding agent, so it has a program of its own that starts sooner.
if (args[0] === "hook" && codingAgentNamed(args[1]) && !args.includes("--help") && !args.includes("-h")) {
  createRequire(import.meta.url)("./hook.cjs");
} else {
  const { main } = await import("./program.js");
  void main(args);
}
