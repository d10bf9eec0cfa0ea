// Headless Chromium: the one that CHROMIUM names, or else the one on the PATH.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** Runs `story(page, browser)`, and closes the browser afterwards. A page that breaks its own CSP fails it. */
export async function withPage(story) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium (apt-get install chromium), or set CHROMIUM to its path.");
  const browser = await chromium.launch({ executablePath, args: QUIET });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const violations = [];
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
    const result = await story(page, browser);
    if (violations.length > 0) throw new Error(violations.join("\n"));
    return result;
  } finally {
    await browser.close();
  }
}

/** Fills in Toolgate's sign-in page. */
export async function signIn(page, name, password) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
}
