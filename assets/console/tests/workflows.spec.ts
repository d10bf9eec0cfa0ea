import type { Page } from "@playwright/test";
import { expect, look, open, test } from "./support/index.ts";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const node = (page: Page, name: string) =>
  page.getByRole("region", { name: "Graph" }).getByRole("link", { name: new RegExp(`^(\\w+ step )?${name}`) });

async function addStep(page: Page, name: string, kind: string, from = "Add step"): Promise<void> {
  await button(page, from).click();
  const dialog = page.getByRole("dialog", { name: "New step" });
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByRole("radio", { name: new RegExp(`^${kind}`) }).check();
  await button(page, "Add").click();
}

async function addTool(page: Page, name: string): Promise<void> {
  await button(page, "Add tool").click();
  await page.getByRole("dialog").getByRole("button", { name }).click();
}

test("a workflow is built, published, exposed, scheduled and run", async ({ page, start }) => {
  await start.demo();
  await open(page, "Workflows");
  await look(page, "workflows");
  await page.getByRole("link", { name: "New workflow" }).click();
  await page.getByLabel("Name").fill("Team spending");
  await page.getByLabel("Description").fill("Adds up what a team has spent.");
  await page.getByLabel("Default agent").selectOption("clerk");
  await button(page, "Create workflow").click();
  await button(page, "Add input").click();
  await page.getByLabel("Input name").fill("team");
  await look(page, "workflow new");

  await addStep(page, "totals", "Deterministic");
  await button(page, "Add tool").click();
  await look(page, "workflow tool picker");
  await page.getByRole("dialog").getByRole("button", { name: "expenses_summarizeSpending" }).click();
  await page.getByRole("textbox", { name: "team" }).fill("{{ input.tean }}");
  await addStep(page, "report", "Script");
  await page
    .getByRole("textbox", { name: "Script" })
    .fill("exports.onEvent = ({ input, steps }) => input.team + ' filed ' + steps.totals.count;");

  await button(page, "Publish").click();
  await expect(button(page, "Publish version 1")).toBeDisabled();
  await look(page, "workflow publish refused");
  await page.getByRole("link", { name: /totals: There is no declared input "tean"/ }).click();
  await expect(page.getByRole("alert")).toContainText('Did you mean "team"?');
  await look(page, "workflow step with a problem");
  await page.getByRole("textbox", { name: "team" }).clear();
  await button(page, "Insert data into team").click();
  await page.getByRole("menuitem", { name: "input.team" }).click();
  await button(page, "Publish").click();
  await button(page, "Publish version 1").click();
  await expect(page.getByText("Published version 1")).toBeVisible();

  await page.getByRole("tab", { name: "Triggers" }).click();
  await look(page, "workflow triggers empty");
  await button(page, "Expose").click();
  await look(page, "workflow expose");
  await button(page, "Expose workflow").click();
  await expect(page.getByText("run_team_spending", { exact: true })).toBeVisible();
  await page.getByRole("link", { name: "New schedule" }).click();
  await page.getByLabel("Name").fill("Month's end");
  await button(page, "Monthly").click();
  await page.getByRole("textbox", { name: "team" }).fill("sales");
  await look(page, "workflow schedule");
  await button(page, "Create schedule").click();
  await page.getByLabel("Month's end is on").click();
  await expect(page.getByText("Paused")).toBeVisible();
  await look(page, "workflow triggers");

  await button(page, "Run").click();
  await page.getByRole("textbox", { name: "team" }).fill("marketing");
  await look(page, "workflow run");
  await button(page, "Start run").click();
  await expect(page.getByText(/marketing filed \d+/).first()).toBeVisible();
});

test("the graph is edited, and nobody's changes are lost", async ({ page, start }) => {
  const toolgate = await start.demo();
  const fetch = { name: "fetch", tools: [{ tool: "expenses_listExpenses" }] };
  const count = {
    name: "count",
    kind: "script",
    script: "exports.onEvent = ({ steps }) => steps.fetch.expenses.length",
  };
  const { id } = await toolgate.api<{ id: string }>("POST", "/api/workflows", {
    name: "Review",
    defaultAgent: "clerk",
    steps: [fetch, count],
  });
  const path = `/api/workflows/${id}`;
  await toolgate.api("POST", `${path}/publish`, { note: "Counts" });
  await toolgate.goto(`/workflows/${id}`);

  await addStep(page, "review", "Model", "Add a step after fetch");
  await page.getByRole("textbox", { name: "Prompt" }).fill("Flag what is odd in {{ steps.fetch }}");
  await addTool(page, "expenses_flagExpense");
  await page.getByLabel("Mode of expenses_flagExpense").selectOption("Asks first");
  await look(page, "workflow model step");
  await button(page, "Add a step after review").dragTo(node(page, "count"));
  await node(page, "count").click();
  await button(page, "Disconnect count from fetch").click();
  await node(page, "fetch").click();
  await button(page, "Step actions").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("all expenses");
  await button(page, "Rename").click();
  await expect(page.getByRole("heading", { name: "all expenses" })).toBeVisible();

  await toolgate.api("PUT", path, { retries: 3 });
  await page.reload();
  await expect(page.getByText("retries: 3")).toBeVisible();
  await look(page, "workflow conflict");
  await button(page, "Keep mine, and drop these changes").click();
  await button(page, "Save draft").click();
  await expect(page.getByText("Unpublished changes")).toBeVisible();
  expect(await toolgate.api("GET", path)).toMatchObject({
    steps: [
      { name: "all expenses", needs: null },
      {
        needs: null,
        prompt: "Flag what is odd in {{ steps['all expenses'] }}",
        tools: [{ confirmation: "RequiresConfirmation" }],
      },
      { name: "count", needs: null },
    ],
  });

  await page.getByRole("tab", { name: "Versions" }).click();
  await expect(page.getByText("Model step review")).toBeVisible();
  await look(page, "workflow versions");
  await page.getByRole("link", { name: "Version 1: Counts" }).click();
  await button(page, "Restore to the draft").click();
  await button(page, "Replace").click();
  await expect(node(page, "fetch")).toBeVisible();
  await expect(node(page, "review")).toHaveCount(0);
});

test("a new server says what a workflow is for, and what one needs", async ({ page, start }) => {
  await start.serve();
  await open(page, "Workflows");
  await expect(page.getByText("No workflows yet")).toBeVisible();
  await look(page, "workflows empty");
  await page.getByRole("link", { name: "New workflow" }).click();
  await expect(page.getByText("A run needs an agent")).toBeVisible();
  await page.getByLabel("Name").fill("First");
  await button(page, "Create workflow").click();
  await button(page, "Add step").click();
  await look(page, "workflow new step");
  await button(page, "Cancel").click();
  await button(page, "Workflow actions").click();
  await page.getByRole("menuitem", { name: "Delete workflow" }).click();
  await button(page, "Delete workflow").click();
  await expect(page.getByText("No workflows yet")).toBeVisible();
});
