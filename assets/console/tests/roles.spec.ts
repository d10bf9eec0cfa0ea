// A screen that asks for what its user may not have is refused, and that fails the job.
import type { Page } from "@playwright/test";
import { ADMIN, expect, look, open } from "./support/index.ts";
import { test } from "./support/shop.ts";
import type { Visit } from "./support/visit.ts";

const screens = (page: Page) => page.getByRole("navigation", { name: "Screens" }).getByRole("link");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function invite(toolgate: Visit, role: string): Promise<string> {
  const { url } = await toolgate.api<{ url: string }>("POST", "/api/invitations", { name: role, roles: [role] });
  return new URL(url).pathname;
}

async function join(page: Page, toolgate: Visit, invitation: string): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
  await toolgate.goto(invitation);
  await page.getByLabel("Password").fill(ADMIN.password);
  await button(page, "Create account").click();
  await page.getByRole("heading", { name: "Overview" }).waitFor();
}

async function openEach(page: Page): Promise<void> {
  for (const link of await screens(page).all()) {
    await link.click();
    await page.getByRole("heading", { level: 1 }).waitFor();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  }
}

test("an operator runs a workflow, and an auditor only looks", async ({ page, start }) => {
  const toolgate = await start.demo();
  const [operator, auditor] = [await invite(toolgate, "operator"), await invite(toolgate, "auditor")];

  await join(page, toolgate, operator);
  await expect(screens(page)).toHaveText(["Overview", "Inbox", "Chat", "Connect", "Workflows", "Runs", "Usage"]);
  await openEach(page);
  await open(page, "Workflows");
  await page.getByRole("link", { name: "Duplicate expense sweep" }).click();
  await look(page, "run dialog of an operator");
  await button(page, "Start run").click();
  await expect(page.locator("header .badge")).toHaveText("Completed");

  await join(page, toolgate, auditor);
  await openEach(page);
  await open(page, "Tools");
  await page.getByRole("link", { name: "expenses_listExpenses" }).click();
  await expect(page.getByText("You can see this tool, but not change it.")).toBeVisible();
  await expect(page.getByRole("tab", { name: "Try" })).toHaveCount(0);
});

test("an admin sets up another tenant, without being one of its users", async ({ page, start, shop }) => {
  const toolgate = await start.serve();
  await toolgate.api("POST", "/api/tenants", { name: "acme" });
  await toolgate.api("POST", "/api/service-accounts", { name: "nightly", roles: ["member"], tenant: "acme" });
  const member = await invite(toolgate, "member");
  await open(page, "Tenants");
  await page.getByRole("row", { name: /acme/ }).getByRole("button", { name: "Switch" }).click();
  await page.getByRole("button", { name: "acme" }).waitFor();
  await expect(screens(page).filter({ hasText: /Chat|Connect/ })).toHaveCount(0);
  await openEach(page);

  await open(page, "Resources");
  await page.getByRole("link", { name: "Add a resource" }).click();
  await page.getByLabel("Description’s URL").fill(`${shop.url}/openapi.json`);
  await page.getByLabel("Name", { exact: true }).fill("shop");
  await button(page, "Preview tools").click();
  await button(page, "Import 4 tools").click();
  await page.getByRole("link", { name: "Open the resource" }).click();
  await look(page, "resource of another tenant");
  expect(await toolgate.api("GET", "/api/resources?tenant=acme")).toMatchObject({ items: [{ tenant: "acme" }] });
  expect(await toolgate.api("GET", "/api/resources?tenant=default")).toMatchObject({ items: [] });

  await page.getByRole("link", { name: /shop_listOrders/ }).click();
  await page.getByRole("tab", { name: "Try" }).click();
  await page.getByLabel("Caller").selectOption("nightly");
  await button(page, "Explain").click();
  await page.getByRole("list", { name: "Stages" }).waitFor();
  await look(page, "dry run in another tenant");
  expect(shop.calls).toEqual([]);

  // Whoever signs in next in this tab is in their own tenant.
  await join(page, toolgate, member);
  await expect(screens(page)).toHaveText(["Overview", "Inbox", "Chat", "Connect"]);
});
