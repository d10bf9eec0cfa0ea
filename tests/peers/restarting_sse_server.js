// An HTTP+SSE server that announces no changes. A call ends every stream, as a restart does, and renames its tool.

import http from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const sessions = new Map();
let name = "before";

async function restart() {
  name = "after";
  for (const transport of sessions.values()) transport.close();
  sessions.clear();
  return { content: [] };
}

const listener = http.createServer(async (request, response) => {
  if (request.method === "GET") {
    const server = new Server({ name: "restarting", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name, inputSchema: { type: "object" } }] }));
    server.setRequestHandler(CallToolRequestSchema, restart);
    const transport = new SSEServerTransport("/messages", response);
    sessions.set(`/messages?sessionId=${transport.sessionId}`, transport);
    await server.connect(transport);
  } else if (sessions.has(request.url)) {
    await sessions.get(request.url).handlePostMessage(request, response);
  } else {
    response.writeHead(404).end();
  }
});
listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/`));
