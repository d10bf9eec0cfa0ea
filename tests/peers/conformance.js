// Runs the official conformance suite against {url, token, revision}, and prints its exit status and report.
// The suite cannot send a token, so a proxy adds one and changes nothing else.

import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const { url, token, revision } = await json(process.stdin);

const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${token}` };
  const forwarded = http.request(url, { method: request.method, headers, agent: false }, (reply) => {
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    reply.pipe(response);
  });
  forwarded.on("error", () => response.destroy());
  response.on("close", () => forwarded.destroy());
  request.pipe(forwarded);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

const suite = fileURLToPath(new URL("node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url));
const target = `http://127.0.0.1:${proxy.address().port}/mcp`;
execFile(process.execPath, [suite, "server", "--url", target, "--requirements", revision], (error, report) => {
  process.stdout.write(JSON.stringify({ passed: !error, report }), () => process.exit());
});
