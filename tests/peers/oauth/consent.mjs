// What a person does when a client sends them to Toolgate. As a command: consent.mjs URL NAME PASSWORD
import { signIn, withPage } from "../browser.mjs";

/** Signs in and allows the client. Returns the URL at which the browser arrives. */
export function consent(url, name, password) {
  return withPage(async (page) => {
    await page.goto(url);
    await signIn(page, name, password);
    await page.getByRole("button", { name: "Allow" }).click();
    await page.waitForURL((arrived) => arrived.pathname === "/callback", { waitUntil: "commit" });
    return page.url();
  });
}

if (import.meta.filename === process.argv[1]) console.log(await consent(...process.argv.slice(2)));
