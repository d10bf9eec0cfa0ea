// A browser on a Toolgate of its own.
import type { Page } from "@playwright/test";
import { serveConsole } from "./sources.ts";
import { startToolgate, type Toolgate } from "./toolgate.ts";

export const ADMIN = { name: "ada", password: "correct horse battery staple" };

export interface Visit extends Toolgate {
  /** Opens a path of the console. */
  goto(path: string): Promise<void>;
  /** Uses the REST API as whoever is signed in, to arrange what a job is not about. */
  api<T = unknown>(method: string, path: string, body?: unknown): Promise<T>;
  /** Calls a tool at /mcp, and gives its result. */
  callTool(token: string, name: string, args?: object): Promise<{ isError?: boolean; content: { text: string }[] }>;
}

/** Starts Toolgate, with nobody signed in. */
export async function visit(page: Page, command: "serve" | "demo", config?: string): Promise<Visit> {
  const toolgate = await startToolgate(command, config);
  const site = await serveConsole(toolgate.url);
  return {
    ...toolgate,
    link: toolgate.link.replace(toolgate.url, site.url),
    goto: async (path) => void (await page.goto(site.url + path)),
    async api(method, path, data) {
      const csrf = (await page.request.get(`${toolgate.url}/api/me`)).headers()["x-csrf-token"] ?? "";
      const response = await page.request.fetch(toolgate.url + path, {
        method,
        data,
        headers: { "x-csrf-token": csrf },
      });
      if (!response.ok()) throw new Error(`${method} ${path}: ${await response.text()}`);
      return response.status() === 204 ? undefined : response.json();
    },
    async callTool(token, name, args = {}) {
      const response = await fetch(`${toolgate.url}/mcp`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
      });
      // The answer is JSON, or the last event of a stream.
      return JSON.parse(
        (await response.text())
          .trim()
          .split(/^data: ?/m)
          .at(-1) ?? "",
      ).result;
    },
    async stop() {
      await page.goto("about:blank");
      await site.close();
      await toolgate.stop();
    },
  };
}

/** Follows the link that Toolgate printed, and arrives in the console as an admin. */
export async function enter(page: Page, toolgate: Visit): Promise<void> {
  await page.goto(toolgate.link);
  if (toolgate.link.includes("/setup/")) {
    await page.getByLabel("Name").fill(ADMIN.name);
    await page.getByLabel("Password").fill(ADMIN.password);
    await page.getByRole("button").last().click();
  }
  await page.getByRole("heading", { name: "Overview" }).waitFor();
}

/** Writes `<stem>-light.png` and `<stem>-dark.png`. */
export async function photograph(page: Page, stem: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${stem}-${colorScheme}.png` });
  }
}
