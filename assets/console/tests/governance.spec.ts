import { expect, look, open } from "./support/index.ts";
import { test } from "./support/shop.ts";

const PHONE = { width: 390, height: 844 };

test("add a policy, and approve the call that it stops", async ({ page, start, shop }) => {
  const toolgate = await start.serve(shop.config);
  const token = toolgate.token("max", "member");
  const refund = (amount: number) => toolgate.callTool(token, "shop_refundOrder", { id: 7, amount, reason: "late" });
  for (const amount of [20, 250, 900]) await refund(amount);

  await open(page, "Policies");
  await look(page, "policies empty");
  await page.getByRole("link", { name: "New policy" }).click();
  await page.getByLabel("Name").fill("Large refunds");
  await page.getByRole("combobox", { name: "Tools" }).click();
  await page.getByRole("option", { name: "shop_refundOrder" }).click();
  await expect(page.getByText("Selects 1 tool")).toBeVisible();
  await page.getByRole("button", { name: "Add a condition" }).click();
  await page.getByLabel("Subject").selectOption("amount");
  await page.getByLabel("Value").fill("100");
  await expect(page.getByText("args.amount > 100")).toBeVisible();
  await page.getByRole("button", { name: "New flow" }).click();
  await page.getByRole("dialog", { name: "New approval flow" }).getByLabel("Name").fill("admins");
  await page.getByRole("button", { name: "Create flow" }).click();
  await expect(page.getByText("Approved by admin.")).toBeVisible();
  await look(page, "policy");
  await page.getByRole("button", { name: "Replay" }).click();
  await expect(page.getByText("2 of 3 calls would have ended differently.")).toBeVisible();
  await page.getByRole("row").last().scrollIntoViewIfNeeded();
  await look(page, "policy replay");
  const opened = page.waitForEvent("popup");
  await page.getByRole("row").last().getByRole("link").click();
  const record = await opened;
  await expect(record.getByRole("dialog", { name: /shop_refundOrder/ })).toContainText("max");
  await record.close();
  await page.getByRole("button", { name: "Create policy" }).click();
  await expect(page.getByRole("row", { name: /Large refunds.*Ask admins/ })).toBeVisible();
  await look(page, "policies");

  await open(page, "Approval flows");
  await page.getByRole("link", { name: "admins" }).click();
  await look(page, "approval flow");
  await page.getByRole("button", { name: "Cancel" }).click();
  await open(page, "Inbox");
  await look(page, "inbox empty");
  const held = refund(800);
  await page.getByRole("link", { name: /shop_refundOrder/ }).waitFor();
  await look(page, "inbox");
  await page.setViewportSize(PHONE);
  await look(page, "inbox phone");
  await page.getByRole("link", { name: /shop_refundOrder/ }).click();
  await look(page, "request phone");
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("amount").fill("400");
  await page.getByLabel("amount").press("Enter");
  await look(page, "request phone editing");
  expect(shop.calls).toHaveLength(3);
  await page.getByRole("button", { name: "Approve with edits" }).click();
  await held;
  await expect.poll(() => shop.calls.slice(3)).toEqual(['POST /orders/7/refunds {"amount":400,"reason":"late"}']);
  await page.getByRole("tab", { name: "History" }).click();
  await expect(page.getByRole("link", { name: /shop_refundOrder/ })).toBeVisible();
});

test("mask a field", async ({ page, start, shop }) => {
  const toolgate = await start.serve(shop.config);
  const token = toolgate.token("max", "member");
  const order = async () => (await toolgate.callTool(token, "shop_getOrder", { id: 7 })).content[0]?.text;
  expect(await order()).toContain("Mira Chen");

  await open(page, "Masking");
  await page.getByRole("link", { name: "New masking rule" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Customers");
  await page.getByLabel("Whole resources").click();
  await page.getByRole("option", { name: "shop" }).click();
  await page.getByRole("button", { name: "Use a recent reply" }).click();
  const after = page.getByLabel("What the model gets");
  await expect(after).toContainText("Mira Chen");
  await page.getByLabel("Fields", { exact: true }).click();
  await page.getByRole("option", { name: "name", exact: true }).click();
  await expect(after).not.toContainText("Mira Chen");
  await page.getByRole("button", { name: "Personal data" }).click();
  await expect(after).not.toContainText("fastmail");
  await after.scrollIntoViewIfNeeded();
  await look(page, "masking rule");
  await page.getByRole("button", { name: "Create masking rule" }).click();
  await expect(page.getByRole("row", { name: /Customers/ })).toBeVisible();
  expect(await order()).not.toMatch(/Mira Chen|fastmail/);
});

test("write a hook, and run it before saving", async ({ page, start, shop }) => {
  const toolgate = await start.serve(shop.config);
  await open(page, "Hooks");
  await page.getByRole("link", { name: "New hook" }).click();
  await page.getByLabel("Name").fill("No refunds");
  await page.getByRole("button", { name: "POST" }).click();
  await expect(page.getByText("Selects 1 tool")).toBeVisible();
  const script =
    'exports.onEvent = ({ tool }) => { console.log("saw", tool.name); return { verdict: "deny", reason: "Not today." } }';
  await page.getByRole("textbox", { name: "Script", exact: true }).fill(script);
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByText("It denies the call")).toBeVisible();
  await page.getByText("saw shop_refundOrder").scrollIntoViewIfNeeded();
  await look(page, "hook");
  await page.getByRole("button", { name: "Create hook" }).click();
  await expect(page.getByRole("row", { name: /No refunds/ })).toBeVisible();
  const result = await toolgate.callTool(toolgate.token("max", "member"), "shop_refundOrder", {
    id: 7,
    amount: 5,
    reason: "late",
  });
  expect(result.content[0]?.text).toContain("Not today.");
});
