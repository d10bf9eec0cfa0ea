import { expect, look, open, test } from "./support/index.ts";

test("edit a role: errors at the field, someone else's change, and the config file's", async ({ page, start }) => {
  const toolgate = await start.serve("[[roles]]\nname = 'finance'\nscopes = ['expenses:read']");
  start.expectStatus(400, 409);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
  await open(page, "Roles");
  await page.getByRole("link", { name: "finance" }).click();
  await expect(page.getByText("The config file declares this role")).toBeVisible();
  await expect(page.getByLabel("Description")).toBeDisabled();
  await page.goBack();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.getByRole("link", { name: "New role" }).click();
  await page.getByLabel("Name", { exact: true }).fill("admin");
  await page.getByLabel("View catalog").check();
  await press("Create role");
  await expect(page.getByLabel("Name", { exact: true })).toHaveAccessibleDescription(/built-in role/);
  await look(page, "role refused");
  await page.getByLabel("Name", { exact: true }).fill("support");
  await press("Create role");

  await page.getByRole("link", { name: "support" }).click();
  await page.getByLabel("Description").fill("Answers customers");
  const path = `/api${new URL(page.url()).pathname}`;
  await toolgate.api("PUT", path, { scopes: ["tickets:read"] });
  await press("Save");
  await expect(page.getByText("since you opened it")).toBeVisible();
  await look(page, "role conflict");
  await press("Keep my edits on top");
  await press("Save");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await toolgate.api("GET", path)).toMatchObject({
    description: "Answers customers",
    scopes: ["tickets:read"],
    permissions: ["toolgate:view-catalog"],
  });
  await look(page, "roles");

  toolgate.token("dana", "support");
  await page.getByRole("link", { name: "support" }).click();
  await press("Delete");
  await expect(page.getByRole("dialog", { name: "Delete support?" })).toContainText("dana");
  await look(page, "role deletion");
  await press("Delete role");
  await expect(page.getByRole("link", { name: "support" })).toHaveCount(0);
});

test("let programs and other people in", async ({ page, start }) => {
  const toolgate = await start.serve();
  const press = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
  const fill = (label: string, text: string) => page.getByLabel(label, { exact: true }).fill(text);
  await open(page, "Users");
  await page.getByRole("link", { name: "New service account" }).click();
  await fill("Name", "nightly");
  await press("Create service account");
  await press("New token");
  await fill("What it is for", "Reports");
  await press("Create token");
  await expect(page.getByText(/^tg_/)).toBeVisible();
  await press("Done");
  await fill("Roles", "auditor");
  await page.keyboard.press("Enter");
  await look(page, "user");
  await press("Save");
  await expect(page.getByRole("row", { name: /nightly/ })).toContainText("auditor");

  await open(page, "OAuth clients");
  await look(page, "clients empty");
  await page.getByRole("tab", { name: "Configured" }).click();
  await page.getByRole("link", { name: "New client" }).click();
  await fill("Client ID", "reports");
  await page.getByLabel("Service account").selectOption("nightly");
  await press("Generate a secret");
  await look(page, "client");
  await press("Create client");
  await expect(page.getByRole("row", { name: /reports/ })).toContainText("nightly");

  await open(page, "Identity providers");
  await page.getByRole("link", { name: "New provider" }).click();
  await fill("Name", "corp");
  await fill("Issuer URL", toolgate.url);
  await fill("Client ID", "toolgate");
  await press("Add a mapping");
  await fill("Name of mapping 1", "ops");
  await page.getByLabel("Value of mapping 1").pressSequentially("operator, auditor");
  await look(page, "provider");
  await press("Create provider");
  await page.getByRole("link", { name: "corp" }).waitFor();
  expect(await toolgate.api("GET", "/api/identity-providers")).toMatchObject({
    items: [{ roleMap: { ops: ["operator", "auditor"] } }],
  });
  await page.getByRole("tab", { name: "Token issuers" }).click();
  await page.getByRole("link", { name: "New issuer" }).click();
  await fill("Issuer", `${toolgate.url}/outside`);
  await look(page, "issuer");
  await press("Create issuer");
  await page.getByRole("link", { name: /outside/ }).waitFor();
  await page.getByRole("tab", { name: "Signing keys" }).click();
  await press("Rotate the key");
  await press("Rotate");
  await expect(page.getByText("Retires")).toBeVisible();
  await look(page, "keys");

  await open(page, "Tenants");
  await page.getByRole("link", { name: "New tenant" }).click();
  await fill("Name", "acme");
  await press("Create tenant");
  await page.getByRole("heading", { name: "Invite an admin of acme" }).waitFor();
  await press("Close");
  await look(page, "tenants");
  await page.getByRole("row", { name: /acme/ }).getByRole("button", { name: "Switch" }).click();
  await page.getByRole("button", { name: "acme" }).waitFor();
  await open(page, "Users");
  await expect(page.getByText("Nobody is here yet")).toBeVisible();
});
