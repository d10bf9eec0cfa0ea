import type { Page } from "@playwright/test";
import { expect, look, open, test } from "./support/index.ts";
import { startModel } from "./support/model.ts";

const SKILL =
  "---\r\nname: refunds\r\ndescription: Use when someone asks for money back.\r\n---\r\n# Refunds\r\n\r\n- Be **kind**.\r\n";

const click = (page: Page, name: string, role: "button" | "link" | "tab" = "button"): Promise<void> =>
  page.getByRole(role, { name, exact: true }).click();

async function add(page: Page, label: string, text: string): Promise<void> {
  await page.getByRole("combobox", { name: label }).fill(text);
  await page.getByRole("option", { name: text, exact: true }).click();
}

test("add a model, test it, see its usage and limit it", async ({ page, start }) => {
  const url = await startModel(() => ({ tool: "report", args: { status: "ready" } }));
  await start.serve();
  start.expectStatus(400, 429);
  await open(page, "Usage");
  await look(page, "usage empty");
  await open(page, "Models");
  await look(page, "models empty");

  await click(page, "New model", "link");
  await page.getByLabel("Name").fill("main");
  await page.getByLabel("Provider").selectOption("OpenAI-compatible");
  await page.getByLabel("Model ID").fill("qwen3");
  await page.getByLabel("Base URL").fill(`${url}?key=secret`);
  await page.getByLabel("Input", { exact: true }).fill("3");
  await page.getByLabel("Output").fill("15");
  await click(page, "Create model");
  await expect(page.getByLabel("Base URL")).toHaveAccessibleDescription(/A URL is not kept secret/);
  await page.getByLabel("Base URL").fill(url);
  await click(page, "Create model");
  await expect(page.getByRole("row", { name: /main/ })).toContainText("$3.00 / $15.00");
  await look(page, "models");
  await click(page, "main", "link");
  await click(page, "Test this model");
  await expect(page.getByText("It calls tools.")).toBeVisible();
  await look(page, "model");
  await click(page, "Cancel");

  await open(page, "Usage");
  await expect(page.getByRole("row", { name: /main/ })).toContainText("$0.0081");
  await click(page, "User", "tab");
  await click(page, "ada", "link");
  await expect(page.getByRole("link", { name: "User: ada" })).toBeVisible();
  await look(page, "usage");

  await click(page, "Limits", "tab");
  await look(page, "limits empty");
  await click(page, "New limit", "link");
  await page.getByLabel("Name").fill("Tight");
  await page.getByLabel("Most tokens").fill("1500");
  await look(page, "limit");
  await click(page, "Create limit");
  await expect(page.getByRole("row", { name: /Tight/ })).toContainText("100%");
  await look(page, "limits");
  await open(page, "Models");
  await click(page, "main", "link");
  await click(page, "Test this model");
  await expect(page.getByText('The usage limit "Tight" leaves too little')).toBeAttached();
});

test("give a skill to an agent, and tools to an assistant", async ({ page, start }) => {
  const toolgate = await start.serve(
    `[[resources]]\nname = "toolgate"\nkind = "platform"\n\n[[models]]\nname = "main"\nmodel = "qwen3"\nbase_url = "${await startModel(() => "Hello.")}"`,
  );
  await open(page, "Skills");
  await look(page, "skills empty");
  const chooser = page.waitForEvent("filechooser");
  await click(page, "Import SKILL.md");
  await (await chooser).setFiles({ name: "SKILL.md", mimeType: "text/markdown", buffer: Buffer.from(SKILL) });
  await click(page, "refunds", "link");
  await click(page, "Preview", "tab");
  await expect(page.getByRole("heading", { name: "Refunds", exact: true })).toBeVisible();
  await look(page, "skill");
  await click(page, "Cancel");

  await open(page, "Agents");
  await look(page, "agents empty");
  await click(page, "New agent", "link");
  await page.getByLabel("Name").fill("clerk");
  await page.getByLabel("Model").selectOption("main");
  await add(page, "Add a skill", "refunds");
  await page.getByLabel("Mode of refunds").selectOption("On demand");
  await look(page, "agent");
  await click(page, "Create agent");
  await expect(page.getByRole("row", { name: /clerk/ })).toContainText("refunds");
  await look(page, "agents");

  await open(page, "Assistants");
  await look(page, "assistants empty");
  await click(page, "New assistant", "link");
  await page.getByLabel("Name").fill("Helper");
  await page.getByLabel("Agent", { exact: true }).selectOption("clerk");
  await add(page, "Add a tool", "toolgate_listTools");
  await page.getByLabel("Conversation starters").fill("Which tools are there?\n\n");
  await look(page, "assistant");
  await click(page, "Create assistant");
  await expect(page.getByRole("row", { name: /Helper/ })).toContainText("Ready");
  await look(page, "assistants");
  expect(await toolgate.api("GET", "/api/assistants")).toMatchObject({
    items: [{ starters: ["Which tools are there?"], tools: [{ confirmation: "RequiresConfirmation" }] }],
  });

  await open(page, "Skills");
  await click(page, "refunds", "link");
  await click(page, "Delete");
  await expect(page.getByText("Agent clerk")).toBeVisible();
});
