import { Problem } from "./problem.js";

/**
 * The gateway sets no cookie, so another site's page has no credential to ride on. But a sign-in proxy in front of it
 * may turn a cookie of its own into one. Browsers say where a request comes from, and no page can change that.
 */
export function refuseOtherSites({ headers }: Request): void {
  const site = headers.get("sec-fetch-site");
  if (site === "cross-site" || site === "same-site") {
    throw new Problem("forbidden", "Pages of other origins cannot use this route.");
  }
}
