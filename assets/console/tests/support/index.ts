// What a job is written with. It fails on an error in the browser's console, and on a serious finding of axe.
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { enter, photograph, type Visit, visit } from "./visit.ts";

export { ADMIN } from "./visit.ts";
export { expect };

interface Start {
  /** `toolgate demo`, signed in as its admin. */
  demo(): Promise<Visit>;
  /** `toolgate serve` with this config file, signed in as the first admin. */
  serve(config?: string): Promise<Visit>;
  /** The same, before anyone has followed the setup link. */
  fresh(config?: string): Promise<Visit>;
  /** The browser logs every refused request as an error. Name the statuses that the job brings about on purpose. */
  expectStatus(...statuses: number[]): void;
}

export const test = base.extend<{ start: Start }>({
  start: async ({ page }, use, info) => {
    const [errors, expected, started]: [string[], number[], Visit[]] = [[], [], []];
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    page.on("console", (message) => {
      const isExpected = expected.some((status) => message.text().includes(`a status of ${status}`));
      if (message.type() === "error" && !isExpected) errors.push(`${message.text()} (${message.location().url})`);
    });
    const begin = async (command: "serve" | "demo", config?: string, signsIn = true): Promise<Visit> => {
      const toolgate = await visit(page, command, config);
      started.push(toolgate);
      if (signsIn) await enter(page, toolgate);
      return toolgate;
    };
    await use({
      demo: () => begin("demo"),
      serve: (config) => begin("serve", config),
      fresh: (config) => begin("serve", config, false),
      expectStatus: (...statuses) => void expected.push(...statuses),
    });
    try {
      expect(errors).toEqual([]);
      if (info.status === "passed") await look(page, `${info.title.slice(0, 40)} end`);
    } finally {
      await Promise.all(started.map((toolgate) => toolgate.stop()));
    }
  },
});

/** Checks what is on the screen with axe. Where SHOTS names a folder, it takes light and dark screenshots too. */
export async function look(page: Page, name: string): Promise<void> {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  if (process.env.SHOTS) await photograph(page, `${process.env.SHOTS}/${name.replace(/\W+/g, "-")}`);
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`)),
  ).toEqual([]);
}

/** Clicks a screen's name in the navigation. */
export async function open(page: Page, screen: string): Promise<void> {
  await page
    .getByRole("navigation")
    .getByRole("link", { name: new RegExp(`^${screen}( ?\\d+)?$`) })
    .click();
}
