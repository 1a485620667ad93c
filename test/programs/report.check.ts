import { expect, onTestFinished, test } from "vitest";
import { HOSTILE_POLICY } from "../report/hostile.js";
import { folderWith, remit } from "../support/cli.js";
import { launchChromium } from "./chromium.js";

test("a report shows a policy's markup as text, asks for nothing, fits a phone, and has links that lead somewhere", async () => {
  const cwd = folderWith({ "policy.yaml": JSON.stringify(HOSTILE_POLICY) });
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.setContent(remit(["report", "policy.yaml", "--html"], { cwd }).stdout);

  expect(await page.textContent("h1")).toContain('"><script>document.title=1</script><img src=x>');
  expect(await page.locator("script, img, b").count()).toBe(0);
  expect(requests).toEqual([]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  const targets = await page.locator("a").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
  expect(targets.length).toBeGreaterThan(5);
  for (const target of targets) expect(await page.locator(target).count()).toBe(1);
});
