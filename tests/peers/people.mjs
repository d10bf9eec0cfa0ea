// A team's first day, in Chromium. With SCREENSHOTS set to a folder, it also saves each page there.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { json } from "node:stream/consumers";
import { signIn, withPage } from "./browser.mjs";

const PASSWORD = "correct horse battery";
const { setupLink } = await json(process.stdin);

/** RFC 6238, as an authenticator app does it. */
function totp(base32, seconds) {
  const bits = [...base32].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"));
  const key = Buffer.from(bits.join("").match(/.{8}/g).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(seconds / 30)));
  const mac = createHmac("sha1", key).update(step).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

const token = await withPage(async (page) => {
  const press = (name) => page.getByRole("button", { name, exact: true }).or(page.getByRole("link", { name, exact: true })).click();

  /** Waits for the page with this heading, which must fit a phone. */
  async function sees(heading) {
    await page.getByRole("heading", { name: heading, exact: true }).waitFor();
    await page.waitForLoadState();
    for (const [colorScheme, width] of [["light", 1000], ["dark", 360]]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 720 });
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${heading} is too wide`);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${heading} ${colorScheme}.png`, fullPage: true });
    }
  }

  /** Signing in ends in the console. These pages are the ones that work without it. */
  async function opensAccount(name) {
    await page.getByRole("heading", { name: "Overview", exact: true }).waitFor({ state: "attached" });
    await page.goto(new URL("/account", setupLink).href);
    await sees(name);
  }

  /** As a console would: with the cookie, and the CSRF token that any answer carries. */
  async function invite(name) {
    const api = (path) => new URL(`/api/${path}`, setupLink).href;
    const headers = { "x-csrf-token": (await page.request.get(api("me"))).headers()["x-csrf-token"] };
    return (await (await page.request.post(api("invitations"), { headers, data: { name, roles: ["member"] } })).json()).url;
  }

  await page.goto(setupLink);
  await sees("Create the first admin");
  await page.getByLabel("Name").fill("ada");
  await page.getByLabel("Password").fill(PASSWORD);
  await press("Create account");
  await opensAccount("ada");
  assert.equal(await page.evaluate(() => document.cookie), "");

  await page.getByText("Set up", { exact: true }).click();
  await page.getByLabel("Your password").fill(PASSWORD);
  await press("Continue");
  await sees("Add an authenticator");
  await page.getByLabel("Code").fill("12345");
  await press("Turn on");
  await page.getByRole("alert").waitFor();
  const [key, now] = [await page.locator("pre").textContent(), Date.now() / 1000];
  await page.getByLabel("Code").fill(totp(key, now));
  await press("Turn on");
  await sees("Save your recovery codes");
  const [recoveryCode] = (await page.locator("pre").textContent()).split("\n");
  await press("I have saved them");

  await page.getByText("New token").click();
  await page.getByLabel("What it is for").fill("Nightly report");
  await page.getByLabel("REST API").check();
  await press("Create token");
  await sees("Copy your token");
  const token = await page.locator("pre").textContent();
  await press("Done");

  for (const code of [totp(key, now + 30), recoveryCode]) {
    await press("Sign out");
    await signIn(page, "ada", "not the password");
    await page.getByRole("alert").waitFor();
    await sees("Sign in");
    await signIn(page, "ada", PASSWORD);
    await sees("Enter your code");
    await page.getByLabel("Code").fill(code);
    await press("Continue");
    await opensAccount("ada");
  }

  const [bob, cleo] = [await invite("bob"), await invite("cleo")];
  await press("Sign out");
  await sees("Sign in");
  await page.goto(bob);
  await sees("You are invited");
  await page.getByLabel("Password").fill(PASSWORD);
  await press("Create account");
  await opensAccount("bob");
  await page.goto(bob);
  await sees("There is nothing here");
  await page.goto(cleo);
  await press("Continue with Corp");
  await opensAccount("cleo");
  return token;
});
console.log(JSON.stringify({ token }));
