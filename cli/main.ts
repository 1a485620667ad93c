#!/usr/bin/env node
import { runProgram } from "./program.js";
import { reportFailure } from "./support/failure.js";

runProgram(process.argv.slice(2)).catch(reportFailure);
