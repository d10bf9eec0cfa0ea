// Follows a connection link in Chromium, and goes on to the account page. Prints each page's heading.
import { json } from "node:stream/consumers";
import { signIn, withPage } from "../browser.mjs";

const { link, name, password } = await json(process.stdin);

const headings = await withPage(async (page) => {
  const seen = [];
  const look = async () => seen.push(await page.getByRole("heading", { level: 1 }).innerText());
  await page.goto(link);
  await signIn(page, name, password);
  await page.waitForURL(link);
  await look();
  await page.getByRole("button", { name: "Continue to" }).click();
  await page.getByRole("button", { name: "Connect again" }).waitFor();
  await look();
  await page.getByRole("link", { name: "your account" }).click();
  await page.getByRole("button", { name: "Disconnect" }).waitFor();
  await look();
  return seen;
});
console.log(JSON.stringify(headings));
