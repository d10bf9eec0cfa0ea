// Asks /mcp for its tools, exactly as a client would.
import { call } from "@/api";

const PROTOCOL_VERSION = "2026-07-28";

export interface Probe {
  tools: string[];
  milliseconds: number;
}

/** /mcp takes no cookie, so without a token one is made for the purpose, and revoked. */
export async function probe(url: string, token: string | undefined): Promise<Probe> {
  if (token) return listTools(url, token);
  const issued = await call("createMyToken", { body: { name: "Connection test", days: 1 } });
  return listTools(url, issued.token).finally(() => call("revokeMyToken", { id: issued.id }));
}

async function listTools(url: string, token: string): Promise<Probe> {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": { name: "Toolgate console", version: "1" },
  };
  const started = performance.now();
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": PROTOCOL_VERSION,
      "mcp-method": "tools/list",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta } }),
  });
  const { result, error, detail } = await response.json();
  if (!result) throw new Error(error?.message ?? detail ?? `The endpoint answered with status ${response.status}.`);
  return { tools: result.tools.map(({ name }: { name: string }) => name), milliseconds: performance.now() - started };
}
