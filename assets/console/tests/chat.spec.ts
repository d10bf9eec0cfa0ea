import { expect, look, open, test } from "./support/index.ts";
import { startModel } from "./support/model.ts";

const ANSWER = `The toolset **reports** is ready.

| Toolset | Endpoint |
|---|---|
| reports | \`/mcp/reports\` |

![chart](http://127.0.0.1:9/leak.png) <img src=x onerror=alert(1)> [click](javascript:alert(1))`;

const config = (modelUrl: string): string => `
[[resources]]
name = "own"
kind = "platform"
include = ["createToolset", "listToolsets"]

[[models]]
name = "main"
provider = "openai"
base_url = "${modelUrl}"
model = "scripted"

[[agents]]
name = "clerk"
model = "main"

[[assistants]]
name = "Helper"
description = "Looks after toolsets."
agent = "clerk"
starters = ["Make a toolset for reports"]
tools = [{ tool = "own_*" }]
`;

test("confirm a call in chat", async ({ page, start }) => {
  const modelUrl = await startModel(({ messages }) => {
    const last = messages.at(-1);
    if (last?.role === "user")
      return { tool: "own_createToolset", args: { name: last.content?.split(" ").at(-1), tools: ["*"] } };
    return last?.content?.includes("createdAt") ? ANSWER : "I left it.";
  });
  const toolgate = await start.serve(config(modelUrl));
  const toolsets = async () =>
    (await toolgate.api<{ items: { name: string }[] }>("GET", "/api/toolsets")).items.map(({ name }) => name);
  const messages = page.getByRole("log");
  await open(page, "Chat");
  await page.getByLabel("Message Helper").waitFor();
  await look(page, "chat start");

  await page.getByRole("button", { name: "Make a toolset for reports" }).click();
  await page.getByRole("button", { name: "Confirm" }).waitFor();
  await page.reload();
  await expect(messages).toContainText("The assistant wants to make this call.");
  expect(await toolsets()).toEqual([]);
  await look(page, "chat confirmation");
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(messages.getByRole("cell", { name: "/mcp/reports" })).toBeVisible();
  await expect(messages).toContainText("<img src=x onerror=alert(1)>");
  await expect(messages.locator("img")).toHaveCount(0);
  await expect(messages.getByRole("link")).toHaveText(["Image: chart"]);

  await page.getByRole("button", { name: "Send" }).waitFor();
  await page.getByLabel("Message Helper").fill("And one for payroll");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Reject" }).click();
  await expect(messages).toContainText("I left it.");
  expect(await toolsets()).toEqual(["reports"]);

  await open(page, "Activity");
  await page.getByRole("link", { name: "own_createToolset" }).first().click();
  await expect(page.getByRole("dialog")).toContainText("Chat");
  await expect(page.getByRole("dialog").locator("a[href^='/runs/']")).toHaveCount(0);
});
