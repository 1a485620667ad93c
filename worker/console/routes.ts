// Only the sign-in page is public. It fetches the console with the user's token, and the console sends that token with
// each request. There is no cookie, so a browser lends nothing to a request that another site makes.

import type { Context } from "hono";
import { STAFF } from "../../runtime/guard/operations/fields.js";
import { type OperationName, operations } from "../../runtime/guard/operations/index.js";
import type { Operation } from "../../runtime/guard/operations/operation.js";
import { readBounded } from "../../runtime/http/body.js";
import type { Credential } from "../credentials.js";
import { refuseOtherSites } from "../cross-site.js";
import { Problem } from "../problem.js";
import type { App, Route } from "../route.js";
import { makeLink, spendLink } from "./links.js";
import { type AppAnswer, CONSOLE_PATHS, type Viewer } from "./protocol.js";

/** Set by scripts/build/console.mjs. The hashes are CSP sources for the page's own code and the console's. */
declare const CONSOLE_BUILD: { page: string; script: string; style: string; scriptHashes: string; styleHashes: string };

const MAX_CODE_BYTES = 64;
const PRIVATE = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

export function addSignInRoutes(app: App): void {
  app.get(CONSOLE_PATHS.page, signInPage);
  for (const path of ["/", `${CONSOLE_PATHS.page}/`]) app.get(path, (context) => context.redirect(CONSOLE_PATHS.page));
  app.post(CONSOLE_PATHS.signIn, async ({ req, env }) => {
    refuseOtherSites(req.raw);
    const code = new TextDecoder().decode(await readBounded(req.raw, MAX_CODE_BYTES));
    return Response.json({ token: await spendLink(env, code) }, { headers: PRIVATE });
  });
}

export const consoleRoutes: Route[] = [
  {
    methods: ["GET"],
    path: CONSOLE_PATHS.app,
    async handle({ credential }) {
      checkIsStaff(credential);
      const { script, style } = CONSOLE_BUILD;
      return Response.json({ script, style, viewer: viewerOf(credential) } satisfies AppAnswer, { headers: PRIVATE });
    },
  },
  {
    methods: ["POST"],
    path: CONSOLE_PATHS.links,
    async handle({ credential, request, context }) {
      refuseOtherSites(request);
      checkIsStaff(credential);
      const token = request.headers.get("authorization")?.split(" ").at(-1) ?? "";
      return Response.json(await makeLink(context.env, token), { headers: PRIVATE });
    },
  },
];

function signInPage(context: Context): Response {
  const securityPolicy = [
    "default-src 'none'",
    `script-src ${CONSOLE_BUILD.scriptHashes}`,
    `style-src ${CONSOLE_BUILD.styleHashes}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types remit",
  ];
  return context.html(CONSOLE_BUILD.page, 200, {
    ...PRIVATE,
    "content-security-policy": securityPolicy.join("; "),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-frame-options": "DENY",
  });
}

function checkIsStaff({ roles }: Credential): void {
  if (!roles.some((role) => STAFF.includes(role))) {
    throw new Problem("forbidden", `The console needs the role ${STAFF.join(" or ")}.`);
  }
}

function viewerOf({ name, roles, groups = [] }: Credential): Viewer {
  const may = Object.entries<Operation>(operations)
    .filter(([, operation]) => operation.roles.some((role) => roles.includes(role)))
    .map(([operation]) => operation as OperationName);
  return { name, roles, groups, may };
}
