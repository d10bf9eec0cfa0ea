import { createHmac } from "node:crypto";
import { ADMIN, expect, look, open, test } from "./support/index.ts";

const OWN_API = "[[resources]]\nname = 'own'\nkind = 'platform'";

/** RFC 6238, as an authenticator app does it. */
function codeFor(base32: string): string {
  const bits = [...base32].map((letter) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"),
  );
  const key = Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      ?.map((byte) => Number.parseInt(byte, 2)) ?? [],
  );
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)));
  const mac = createHmac("sha1", key).update(step).digest();
  return String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("set up: from the printed link to the first call, and a second person", async ({ page, start }) => {
  const toolgate = await start.fresh(OWN_API);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await page.goto(toolgate.link);
  await page.getByLabel("Name").fill(ADMIN.name);
  await page.getByLabel("Password").fill(ADMIN.password);
  await look(page, "setup page");
  await press("Create account");
  await expect(page.getByText("2 of 4 done")).toBeVisible();
  await look(page, "overview empty");

  await page.getByRole("link", { name: "Connect a client" }).click();
  await press("Test");
  await expect(page.getByText(/It works: tools\/list gave \d+ tools/)).toBeVisible();
  await page.getByRole("tab", { name: "Cursor" }).click();
  await press("Use a token instead");
  await press("Create token");
  const snippet = JSON.parse((await page.getByText(/Bearer tg_/).textContent()) ?? "");
  await look(page, "connect");
  await toolgate.callTool(snippet.mcpServers.toolgate.headers.Authorization.replace("Bearer ", ""), "own_getMe");
  await open(page, "Overview");
  await expect(page.getByRole("link", { name: "own_getMe" })).toBeVisible();

  await open(page, "Users");
  await page.getByRole("link", { name: "Invite someone" }).click();
  await page.getByLabel("Name", { exact: true }).fill("bob");
  await look(page, "invite");
  await press("Create invitation");
  const invitation = new URL((await page.getByText(/\/invitation\//).textContent()) ?? "");
  await press("Done");
  await look(page, "users");
  await press("ada");
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await toolgate.goto(invitation.pathname);
  await page.getByLabel("Password").fill(ADMIN.password);
  await press("Create account");
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Overview", "Inbox", "Chat", "Connect"]);
  await look(page, "overview of a member");
  await toolgate.goto("/users");
  await expect(page.getByText("Your roles do not include this")).toBeVisible();
});

test("secure my account, and come back to a deep link after signing in", async ({ page, start }) => {
  const toolgate = await start.serve();
  start.expectStatus(401);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("your acc");
  await look(page, "palette");
  await page.keyboard.press("Enter");
  await press("Set up");
  await page.getByLabel("Your password").fill(ADMIN.password);
  await press("Continue");
  await page
    .getByLabel("Code from the app")
    .fill(codeFor((await page.getByRole("dialog").locator("pre").textContent()) ?? ""));
  await look(page, "totp");
  await press("Turn on");
  await page.getByRole("heading", { name: "Save your recovery codes" }).waitFor();
  const [recoveryCode = ""] = ((await page.getByRole("dialog").locator("pre").textContent()) ?? "").split("\n");
  await press("Done");
  await look(page, "profile");

  await press("Change password");
  await page.getByLabel("Current password").fill(ADMIN.password);
  await page.getByLabel("New password").fill("a longer new password");
  await press("Save and sign in again");
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await toolgate.goto("/roles?built-in=auditor");
  await page.getByLabel("Name").fill(ADMIN.name);
  await page.getByLabel("Password").fill("a longer new password");
  await press("Sign in");
  await page.getByLabel("Code").fill(recoveryCode);
  await press("Continue");
  await expect(page.getByRole("dialog", { name: "auditor" }).getByLabel("View activities")).toBeChecked();
});
