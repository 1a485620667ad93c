import { createRequire } from "node:module";
import type Libsql from "libsql";

// Importing it would have Node scan it for named exports, on every start. The hook's bundle holds it in this file's place.
const Database: typeof Libsql = createRequire(import.meta.url)("libsql");

export default Database;
