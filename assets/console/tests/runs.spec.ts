import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { expect, look, open } from "./support/index.ts";
import { startModel } from "./support/model.ts";
import { test } from "./support/shop.ts";

const REFUND = `
[[agents]]
name = "clerk"

[[workflows]]
name = "Refund an order"
default_agent = "clerk"
expose = { tool_name = "refund", description = "Refunds an order.", inputs = [{ name = "order", type = "number" }] }

[[workflows.steps]]
name = "order"
tools = [{ tool = "shop_getOrder", args = { id = "{{ input.order }}" } }]

[[workflows.steps]]
name = "refund"
tools = [{ tool = "shop_refundOrder", args = { id = "{{ input.order }}", amount = "{{ steps.order.total }}", reason = "late" } }]
`;
const START = { workflow: "Refund an order", inputs: { order: 7 } };

const timeline = (page: Page) => page.getByRole("list", { name: "Timeline" });
const state = (page: Page) => page.locator("header .badge");

test("follow an orchestrator down to a model turn and a child's call", async ({ page, start, shop }) => {
  const model = await startModel(({ messages }) =>
    messages.at(-1)?.role === "tool" ? "Order **7** is refunded." : { tool: "run_refund", args: { order: "7" } },
  );
  const toolgate = await start.serve(`${shop.config}${REFUND}
    [[policies]]
    name = "Refunds"
    tools = ["shop_refundOrder"]
    action = "approval"
    flow = "managers"
    [[approval_flows]]
    name = "managers"
    steps = [{ roles = ["manager"] }]
    [[models]]
    name = "main"
    provider = "openai"
    base_url = "${model}"
    model = "scripted"
    input_price = 3
    output_price = 15
    [[agents]]
    name = "lead"
    kind = "Orchestrator"
    [[workflows]]
    name = "Settle a complaint"
    default_agent = "lead"
    steps = [{ name = "settle", kind = "model", prompt = "Order 7 came late." }]`);
  await open(page, "Runs");
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
  await look(page, "runs empty");

  await toolgate.api("POST", "/api/runs", { workflow: "Settle a complaint" });
  await expect(page.getByRole("row", { name: /Refund an order.*Needs confirmation/ })).toBeVisible();
  await look(page, "runs list");
  await page.getByRole("link", { name: "Settle a complaint" }).click();
  await expect(page.getByText("waits for a child run")).toBeVisible();
  await look(page, "runs waiting");

  const headers = { authorization: `Bearer ${toolgate.token("mia", "manager")}` };
  const { items } = await (await fetch(`${toolgate.url}/api/approvals`, { headers })).json();
  await fetch(`${toolgate.url}/api/approvals/${items[0].id}/approve`, { method: "POST", headers });
  await expect(state(page)).toHaveText("Completed");
  await expect(page.getByText("2,400 in, 600 out")).toBeVisible();
  await look(page, "runs completed");

  await timeline(page)
    .getByRole("link", { name: /Model turn.*1\.5K tokens · \$/ })
    .first()
    .click();
  await expect(page.getByRole("heading", { name: "It asked for run_refund" })).toBeVisible();
  await look(page, "runs model turn");
  await page.goBack();
  await page.getByRole("link", { name: "Refund an order Completed" }).click();
  await timeline(page).getByRole("link", { name: "shop_refundOrder" }).click();
  await expect(page.getByRole("dialog")).toContainText('"amount": 84.5');
  await look(page, "runs call");
});

test("cancel a run, retry it, and resolve a call whose outcome is unknown", async ({ page, start, shop }) => {
  // At first it answers nothing. Then it answers reads, and hangs up on changes.
  let [isAwake, changes] = [false, 0];
  const server = createServer((request, response) => {
    if (request.method === "GET") return isAwake && response.end('{"total": 84.5}');
    changes++;
    request.socket.destroy();
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const baseUrl = `base_url = "http://127.0.0.1:${(server.address() as AddressInfo).port}"`;
  const toolgate = await start.serve(`${shop.config}${baseUrl}${REFUND}`);
  await toolgate.api("POST", "/api/runs", START);
  await open(page, "Runs");
  await page.getByLabel("State").selectOption("Failed");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await page.getByRole("link", { name: "Refund an order" }).click();
  await expect(timeline(page).getByRole("link", { name: "shop_getOrder Running" })).toBeVisible();

  await page.getByRole("button", { name: "Cancel run" }).click();
  await page.getByRole("button", { name: "Cancel the run" }).click();
  await expect(state(page)).toHaveText("Cancelled");
  isAwake = true;
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(state(page)).toHaveText("Outcome unknown");
  await look(page, "runs unknown");

  await page.getByRole("button", { name: "Resolve" }).click();
  await page.getByRole("radio", { name: "It took effect" }).check();
  await look(page, "runs resolve");
  await page.getByRole("dialog").getByRole("button", { name: "Resolve" }).click();
  await expect(state(page)).toHaveText("Completed");
  expect(changes).toBe(1);
});
