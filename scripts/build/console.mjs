import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/** The first that have `light-dark()` and `AbortSignal.any`. */
const BROWSERS = ["chrome123", "firefox124", "safari17.5"];

/** The value of `CONSOLE_BUILD` in worker/console/routes.ts. The Worker holds it, so no file is served unguarded. */
export async function bundleConsole() {
  const [pageScript, pageStyle, script, style] = await Promise.all([
    bundle("sign-in/index.ts"),
    bundle("sign-in/page.css"),
    bundle("browser/index.tsx", "remitConsole"),
    bundle("browser/styles/index.css"),
  ]);
  const page = readFileSync("worker/console/sign-in/page.html", "utf8")
    .replace("<!-- style -->", () => `<style>${pageStyle}</style>`)
    .replace("<!-- script -->", () => `<script>${pageScript}</script>`);
  return { page, script, style, scriptHashes: hashesOf(pageScript, script), styleHashes: hashesOf(pageStyle, style) };
}

/**
 * @param {string} entry
 * @param {string} [globalName]
 * @returns {Promise<string>}
 */
async function bundle(entry, globalName) {
  const { build } = await import("esbuild");
  const options = { bundle: true, minify: true, write: false, target: BROWSERS, globalName };
  return (await build({ entryPoints: [`worker/console/${entry}`], ...options })).outputFiles[0].text;
}

/** @param {string[]} sources */
function hashesOf(...sources) {
  return sources.map((source) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`).join(" ");
}
