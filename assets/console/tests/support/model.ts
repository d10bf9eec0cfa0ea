// An OpenAI-compatible server on loopback, which says what a job tells it to.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Asked {
  messages: { role: string; content: string | null }[];
  tools?: { function: { name: string } }[];
}

/** Text, or a call. */
export type Say = string | { tool: string; args: object };

/** Gives its base URL. Each reply counts 1,200 tokens in and 300 out. */
export async function startModel(say: (asked: Asked) => Say): Promise<string> {
  const server = createServer(async (request, response) => {
    const said = say((await json(request)) as Asked);
    const delta =
      typeof said === "string"
        ? { content: said }
        : { tool_calls: [{ index: 0, function: { name: said.tool, arguments: JSON.stringify(said.args) } }] };
    const chunk = {
      choices: [{ delta, finish_reason: "stop" }],
      usage: { prompt_tokens: 1200, completion_tokens: 300 },
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}
