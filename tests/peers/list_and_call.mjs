// The official TypeScript client: lists the tools, makes the given calls, and prints what it saw.
import { json } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const { url, token, version, calls } = await json(process.stdin);
const mode = version === "2026-07-28" ? "auto" : "legacy";
const client = new Client({ name: "sdk-client", version: "1" }, { versionNegotiation: { mode } });
const headers = { authorization: `Bearer ${token}` };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const [name, args] of calls) {
  const result = await client.callTool({ name, arguments: args });
  results.push({ isError: result.isError ?? false, json: JSON.parse(result.content[0].text) });
}
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
