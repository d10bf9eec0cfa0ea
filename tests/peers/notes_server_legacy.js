// The same server as notes_server.py on the TypeScript SDK 1.x, which has only the legacy era.
// Its argument is http, sse or stdio.

import { randomUUID } from "node:crypto";
import http from "node:http";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const text = (text) => ({ type: "text", text });

function notes() {
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("add", { inputSchema: { a: z.number(), b: z.number() } }, async ({ a, b }, extra) => {
    const params = { progressToken: extra._meta.progressToken, progress: 1, total: 2 };
    await extra.sendNotification({ method: "notifications/progress", params });
    return { content: [text(String(a + b))] };
  });
  // Over HTTP this question goes on the session's own stream, with nothing to tie it to the call.
  server.registerTool("greet", {}, async () => {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    const answer = await server.server.elicitInput({ message: "Who are you?", requestedSchema });
    return { content: [text(`Hello, ${answer.content.name}`)] };
  });
  server.registerPrompt("review", { argsSchema: { topic: z.string() } }, ({ topic }) => ({
    messages: [{ role: "user", content: text(`Review ${topic}`) }],
  }));
  server.registerResource("note", new ResourceTemplate("note://{name}", {}), {}, (uri, { name }) => ({
    contents: [{ uri: uri.href, text: `The note ${name}` }],
  }));
  return server;
}

const sessions = new Map();

const transports = {
  async http(request, response) {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const onsessioninitialized = (id) => sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await notes().connect(transport);
    }
    await transport.handleRequest(request, response);
  },
  async sse(request, response) {
    if (request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      sessions.set(`/messages?sessionId=${transport.sessionId}`, transport);
      await notes().connect(transport);
    } else if (sessions.has(request.url)) {
      await sessions.get(request.url).handlePostMessage(request, response);
    } else {
      response.writeHead(404).end();
    }
  },
};

if (process.argv[2] === "stdio") {
  await notes().connect(new StdioServerTransport());
} else {
  const listener = http.createServer(transports[process.argv[2]]);
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/`));
}
