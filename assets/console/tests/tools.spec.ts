import { expect, look, open } from "./support/index.ts";
import { test } from "./support/shop.ts";

test("try a tool, edit it, and see who can call it", async ({ page, start, shop }) => {
  const toolgate = await start.serve(shop.config);
  toolgate.token("fiona", "member", "finance");
  toolgate.token("max", "member");
  await open(page, "Tools");
  await page.getByRole("link", { name: "shop_getOrder" }).click();
  await look(page, "tool try");
  await page.getByLabel("id", { exact: true }).fill("0");
  await page.getByRole("button", { name: "Call tool" }).click();
  await expect(page.getByLabel("id", { exact: true })).toHaveAttribute("aria-invalid", "true");
  await look(page, "tool try refused");
  await page.getByLabel("id", { exact: true }).fill("7");
  await page.getByRole("button", { name: "Call tool" }).click();
  await expect(page.getByRole("list", { name: "Stages" })).toContainText(/AccessPassed.*APIAnswered in/);
  await expect(page.getByText('"Mira Chen"')).toBeVisible();
  expect(shop.calls).toEqual(["GET /orders/7"]);
  await look(page, "tool try answered");

  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("Description").fill("Shows an order, with its customer.");
  await page.getByRole("button", { name: "Save" }).click();
  await look(page, "tool settings");
  await page.getByRole("button", { name: /Go back to the imported one/ }).click();
  await expect(page.getByLabel("Description")).toHaveValue("Shows one order.");

  await page.getByRole("tab", { name: "Access" }).click();
  await page.getByRole("button", { name: "Add a rule" }).click();
  await page.getByRole("menuitem", { name: "Access rule" }).click();
  await page.getByLabel("Name").fill("Finance only");
  await page.getByLabel("Any one of these roles").click();
  await page.getByRole("option", { name: "finance" }).click();
  await look(page, "access rule");
  await page.getByRole("button", { name: "Create access rule" }).click();
  await page.getByRole("link", { name: "Check a user" }).click();
  await page.getByLabel("User", { exact: true }).selectOption({ label: "max" });
  await expect(page.getByRole("row", { name: /shop_getOrder.*Does not meet the rule “Finance only”/ })).toBeVisible();
  await look(page, "access explorer");
  await page.getByRole("link", { name: "shop_getOrder" }).click();
  await expect(page.getByRole("row", { name: /fiona.*Can call/ })).toBeVisible();
});

test("find tools among thousands, and disable them in bulk", async ({ page, start, shop }) => {
  const operations = Array.from({ length: 2000 }, (_, n) => {
    const get = { operationId: `get${n % 4 ? "Invoice" : "Parcel"}${n}`, summary: `Shows record ${n}.`, responses: {} };
    return [`/records/${n}`, { get }];
  });
  shop.description = JSON.stringify({ ...JSON.parse(shop.description), paths: Object.fromEntries(operations) });
  const toolgate = await start.serve();
  const spec = `${shop.url}/openapi.json`;
  const { id } = await toolgate.api<{ id: string }>("POST", "/api/resources", {
    name: "shop",
    kind: "openapi",
    auth: "none",
    spec,
  });
  await toolgate.api("POST", `/api/resources/${id}/import-tools`);

  await open(page, "Tools");
  await expect(page.getByText("2,000 tools")).toBeVisible();
  await page.getByRole("searchbox", { name: "Search tools" }).fill("parcel");
  await expect(page.getByText("500 tools")).toBeVisible();
  await page.getByLabel("Select all").check();
  await page.getByRole("button", { name: "Select all 500" }).click();
  await look(page, "tools bulk");
  await page.getByRole("button", { name: "Disable" }).click();
  await expect(page.getByText("Disabled 500 tools")).toBeVisible();
  await page.getByLabel("Enable shop_getParcel0", { exact: true }).check();
  await page.getByRole("tab", { name: "Disabled" }).click();
  await expect(page.getByText("499 tools")).toBeVisible();
  await expect(async () => {
    await page.getByRole("row").last().scrollIntoViewIfNeeded();
    await expect(page.getByRole("link", { name: "shop_getParcel996" })).toBeVisible({ timeout: 500 });
  }).toPass();
});

test("a tried call that needs approval leads to its request, and a dry run sends nothing", async ({
  page,
  start,
  shop,
}) => {
  const rules = `
[[policies]]
name = "Deletions"
methods = ["DELETE"]
when = "!('finance' in user.roles)"
action = "approval"
flow = "self"

[[approval_flows]]
name = "self"
allow_self_approval = true
steps = [{ roles = ["admin"] }]`;
  const toolgate = await start.serve(shop.config + rules);
  toolgate.token("fiona", "member", "finance");
  await open(page, "Tools");
  await page.getByRole("link", { name: "shop_deleteOrder" }).click();
  await page.getByLabel("id", { exact: true }).fill("7");
  await page.getByLabel("Caller").selectOption("fiona");
  await page.getByRole("button", { name: "Explain" }).click();
  await expect(page.getByText("Would be sent")).toBeVisible();

  await page.getByLabel("Caller").selectOption("");
  await page.getByRole("button", { name: "Call tool" }).click();
  await expect(page.getByRole("list", { name: "Stages" })).toContainText(
    /PoliciesNeeds approvalDeletions.*APINot reached/,
  );
  await look(page, "tool try held");
  await page.getByRole("link", { name: "Open the request" }).click();
  expect(shop.calls).toEqual([]);
  await page.getByRole("button", { name: "Approve" }).click();
  await expect.poll(() => shop.calls).toEqual(["DELETE /orders/7"]);
});

test("someone else changes the tool that is being edited", async ({ page, start, shop }) => {
  const toolgate = await start.serve(shop.config);
  start.expectStatus(409);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

  await open(page, "Tools");
  await page.getByRole("link", { name: "shop_getOrder" }).click();
  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByRole("textbox", { name: "Description" }).fill("Shows an order and its customer.");
  const tool = `/api/tools/${new URL(page.url()).pathname.split("/")[2]}`;
  await toolgate.api("PUT", tool, { scope: "orders:read" });
  await press("Save");
  await expect(page.getByText("Someone has changed this tool")).toBeVisible();
  await look(page, "tool conflict");
  await press("Keep my edits on top");
  await press("Save");
  await expect
    .poll(() => toolgate.api("GET", tool))
    .toMatchObject({ description: "Shows an order and its customer.", scope: "orders:read" });
});
