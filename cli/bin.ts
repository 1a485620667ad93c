#!/usr/bin/env node
// The `remit` command. It is CommonJS, so that a hook does not wait for Node's loader of ES modules.

import { codingAgentNamed } from "./hook/hosts.js";

const args = process.argv.slice(2);
const isHookEvent = args[0] === "hook" && codingAgentNamed(args[1]) && !args.includes("--help") && !args.includes("-h");

if (isHookEvent) require("./hook/start.js");
else void import("./cli.js" as string);
