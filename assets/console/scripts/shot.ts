// Takes light and dark screenshots of paths of the console: of the demo, or with --empty or --config of a new server.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { launchOptions } from "../playwright.config.ts";
import buildSources from "../tests/support/sources.ts";
import { enter, photograph, visit } from "../tests/support/visit.ts";

const SETTLE_MILLISECONDS = 700;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    empty: { type: "boolean" },
    config: { type: "string" },
    phone: { type: "boolean" },
    out: { type: "string", default: "shots" },
  },
});

await buildSources();
const browser = await chromium.launch(launchOptions);
const viewport = values.phone ? { width: 390, height: 844 } : { width: 1440, height: 900 };
const page = await browser.newPage({ viewport, hasTouch: values.phone, reducedMotion: "reduce" });
page.setDefaultTimeout(90_000);
page.on("pageerror", console.error);
page.on("console", (message) => message.type() === "error" && console.error(message.text(), message.location().url));
const config = values.config && readFileSync(values.config, "utf8");
const toolgate = await visit(page, values.empty || config ? "serve" : "demo", config);
try {
  await enter(page, toolgate);
  // After a path, each `>text` is clicked in turn.
  for (const shot of positionals) {
    const [path = "/", ...clicks] = shot.split(">");
    await toolgate.goto(path);
    await page.getByRole("heading", { level: 1 }).waitFor();
    for (const text of clicks) await page.getByText(text).last().click();
    await page.waitForTimeout(SETTLE_MILLISECONDS);
    await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
    const name = [shot.slice(1) || "overview", values.empty && "empty", values.phone && "phone"]
      .filter(Boolean)
      .join("-");
    const stem = `${values.out}/${name.replace(/\W+/g, "-")}`;
    await photograph(page, stem);
    console.log(`${stem}-{light,dark}.png`);
  }
} finally {
  await toolgate.stop();
  await browser.close();
}
