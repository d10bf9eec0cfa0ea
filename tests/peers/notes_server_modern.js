// The same server as notes_server.py on the TypeScript SDK 2.x, set to refuse the legacy era.
// Its argument is http or stdio.

import http from "node:http";
import { Readable } from "node:stream";
import { acceptedContent, createMcpHandler, inputRequired, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const text = (text) => ({ type: "text", text });

function notes() {
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("add", { inputSchema: z.object({ a: z.number(), b: z.number() }) }, async ({ a, b }, { mcpReq }) => {
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 2 };
    await mcpReq.notify({ method: "notifications/progress", params });
    return { content: [text(String(a + b))] };
  });
  server.registerTool("greet", { inputSchema: z.object({}) }, (_, { mcpReq }) => {
    const person = acceptedContent(mcpReq.inputResponses, "person");
    const question = inputRequired.elicit({ message: "Who are you?", requestedSchema: z.object({ name: z.string() }) });
    return person ? { content: [text(`Hello, ${person.name}`)] } : inputRequired({ inputRequests: { person: question } });
  });
  server.registerPrompt("review", { argsSchema: z.object({ topic: z.string() }) }, ({ topic }) => ({
    messages: [{ role: "user", content: text(`Review ${topic}`) }],
  }));
  server.registerResource("note", new ResourceTemplate("note://{name}", {}), {}, (uri, { name }) => ({
    contents: [{ uri: uri.href, text: `The note ${name}` }],
  }));
  return server;
}

if (process.argv[2] === "stdio") {
  serveStdio(notes, { legacy: "reject" });
} else {
  const handler = createMcpHandler(notes, { legacy: "reject" });
  const listener = http.createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? request : undefined;
    const reply = await handler.fetch(new Request(`http://${headers.host}/`, { method, headers, body, duplex: "half" }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    Readable.from(reply.body ?? []).pipe(response);
  });
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/`));
}
