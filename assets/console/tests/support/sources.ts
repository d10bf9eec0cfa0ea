// Today's sources in front of an executable that was built earlier. With EMBEDDED=1, its own console is used instead.
import { build, preview } from "vite";
import { proxyTo } from "../../vite.config.ts";

const configFile = new URL("../../vite.config.ts", import.meta.url).pathname;
const options = { configFile, logLevel: "warn", build: { outDir: ".preview" } } as const;

export default async function buildSources(): Promise<void> {
  if (!process.env.EMBEDDED) await build(options);
}

/** Where the console of the executable at `url` is. Cookies ignore ports, so a session is good at both. */
export async function serveConsole(url: string): Promise<{ url: string; close(): Promise<void> }> {
  if (process.env.EMBEDDED) return { url, close: async () => {} };
  const server = await preview({ ...options, preview: { host: "127.0.0.1", port: 0, proxy: proxyTo(url) } });
  return { url: new URL(server.resolvedUrls?.local[0] ?? "").origin, close: server.close };
}
