import { expect, look, open } from "./support/index.ts";
import { startModel } from "./support/model.ts";
import { LOST_ORDER, test } from "./support/shop.ts";

const PHONE = { width: 390, height: 844 };

const workflow = (name: string, step: string): string => `
[[agents]]
name = "clerk"

[[workflows]]
name = "${name}"
default_agent = "clerk"

[[workflows.steps]]
name = "refund"
${step}`;

test("answer a model's question and reject its call, on a phone", async ({ page, start, shop }) => {
  const heard: (string | null)[] = [];
  const model = await startModel(({ messages }) => {
    const results = messages.filter(({ role }) => role === "tool");
    heard.splice(0, heard.length, ...results.map(({ content }) => content));
    const question = {
      question: "Order 7 came nine days late. How much should I refund?",
      choices: ["All of it", "Only the shipping"],
    };
    const turns = [
      { tool: "request_clarification", args: question },
      { tool: "shop_refundOrder", args: { id: 7, amount: 84.5, reason: "late" } },
    ];
    return turns[results.length] ?? "Nothing was refunded.";
  });
  const step = `kind = "model"
prompt = "Settle the complaint."
allow_clarification = true
tools = [{ tool = "shop_refundOrder", confirmation = "RequiresConfirmation" }]`;
  const models = `[[models]]\nname = "main"\nprovider = "openai"\nmodel = "scripted"\nbase_url = "${model}"\n`;
  const toolgate = await start.serve(shop.config + models + workflow("Complaints", step));
  await toolgate.api("POST", "/api/runs", { workflow: "Complaints" });

  await open(page, "Inbox");
  await page.setViewportSize(PHONE);
  await page.getByRole("link", { name: /How much should I refund/ }).click();
  await page.getByRole("button", { name: "Only the shipping" }).click();
  await look(page, "question phone");
  await page.getByRole("button", { name: "Send answer" }).click();
  await page.getByRole("link", { name: /shop_refundOrder/ }).click();
  await look(page, "confirmation phone");
  await page.getByRole("button", { name: "Reject" }).click();
  const asking = page.getByRole("dialog", { name: "Reject this call?" });
  await asking.getByLabel("Reason").fill("That is the whole order.");
  await look(page, "rejection phone");
  // The keys must not reach the form behind it, which would confirm the call.
  await asking.getByLabel("Reason").press("Control+Enter");

  await expect.poll(() => heard.join()).toMatch(/Only the shipping.*That is the whole order/s);
  expect(shop.calls).toEqual([]);
  await page.getByRole("tab", { name: "History" }).click();
  await expect(page.getByRole("link", { name: /shop_refundOrder.*Rejected/ })).toBeVisible();
});

test("say what became of a call whose answer was lost", async ({ page, start, shop }) => {
  const step = `kind = "deterministic"
tools = [{ tool = "shop_refundOrder", args = { id = ${LOST_ORDER}, amount = 20, reason = "damaged" } }]`;
  const toolgate = await start.serve(shop.config + workflow("Refunds", step));
  const { id } = await toolgate.api<{ id: string }>("POST", "/api/runs", { workflow: "Refunds" });

  await open(page, "Inbox");
  await page.getByRole("link", { name: /Refunds.*Outcome unknown/ }).waitFor();
  await look(page, "inbox unknown");
  await page.getByRole("link", { name: /Refunds.*Outcome unknown/ }).click();
  await expect(page.getByRole("definition").filter({ hasText: "damaged" })).toBeVisible();
  await look(page, "unknown outcome");
  await page.getByRole("button", { name: "Say what happened" }).click();
  await page.getByRole("radio", { name: /It took effect/ }).check();
  await page.getByRole("button", { name: "Resolve" }).click();
  await expect(page.getByText("no longer waits for an operator")).toBeVisible();
  await expect.poll(() => toolgate.api("GET", `/api/runs/${id}`)).toMatchObject({ state: "Completed" });
  expect(shop.calls).toHaveLength(1);
});
