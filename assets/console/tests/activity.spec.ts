import { text } from "node:stream/consumers";
import { expect, look, open, test } from "./support/index.ts";

test("find a call in Activity", async ({ page, start }) => {
  const toolgate = await start.demo();
  await expect(page.getByRole("link", { name: "1 denied" })).toBeVisible();
  await look(page, "overview");
  await open(page, "Activity");
  const rows = page.getByRole("table").getByRole("link");
  await rows.nth(20).waitFor();
  await look(page, "activity");

  await page.getByRole("searchbox").fill("priya");
  await page.getByLabel("Outcome", { exact: true }).selectOption("Denied");
  await expect(rows).toHaveText(["expenses_createExpense"]);
  await rows.click();
  await page.reload();
  await expect(page.getByRole("dialog")).toContainText("No luxuries");
  await expect(page.getByRole("dialog")).toContainText("Chef's table");
  await look(page, "activity detail");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(/\/activity\?search=priya&outcome=denied$/);

  await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "CSV" }).click(),
  ]);
  const lines = (await text(await download.createReadStream())).trim().split("\r\n");
  expect(lines).toEqual([expect.stringContaining("outcome"), expect.stringContaining("Chef's table")]);

  await page.getByRole("searchbox").fill("demo-member");
  await page.getByLabel("Outcome", { exact: true }).selectOption("Any outcome");
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
  await toolgate.callTool(toolgate.output().match(/Token +(\S+)/)?.[1] ?? "", "<img src=x>");
  await expect(rows).toHaveText(["<img src=x>"]);
});

test("scroll through a long log, on a phone", async ({ page, start }) => {
  const toolgate = await start.serve();
  const token = toolgate.token("dana", "member");
  await toolgate.callTool(token, "the_oldest");
  await Promise.all(Array.from({ length: 250 }, (_, count) => toolgate.callTool(token, `tool_${count}`)));
  await page.setViewportSize({ width: 390, height: 844 });
  await page.getByRole("button", { name: "Menu" }).click();
  await open(page, "Activity");
  await page.getByRole("table").waitFor();
  await look(page, "activity on a phone");

  await expect(async () => {
    await page.getByRole("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
    await expect(page.getByRole("link", { name: "the_oldest" })).toBeInViewport({ timeout: 1000 });
  }).toPass();
  expect(await page.getByRole("row").count()).toBeLessThan(120);
});
