// The official TypeScript client, knowing only the endpoint: signs in, calls a tool, loses its access token, calls again.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { consent } from "./consent.mjs";

const { endpoint, name, password, tool, legacy, dpop } = await json(process.stdin);
const sdk = legacy
  ? {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/auth.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    }
  : await import("@modelcontextprotocol/client");

const callback = createServer((_, response) => response.end("Connected.")).listen(0, "127.0.0.1");
await once(callback, "listening");
const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
const session = dpop ? await sdk.DpopSession.create() : undefined;
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript SDK", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: async (url) => void (kept.back = new URL(await consent(url.href, name, password))),
  dpop: session && (() => session),
};
const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
const newClient = () => new sdk.Client({ name: "oauth-test", version: "1" });

const refused = newTransport();
await newClient().connect(refused).catch((error) => {
  if (!(error instanceof sdk.UnauthorizedError)) throw error;
});
await refused.finishAuth(legacy ? kept.back.searchParams.get("code") : kept.back.searchParams);

const client = newClient();
await client.connect(newTransport());
const call = async () => (await client.callTool({ name: tool, arguments: {} })).content[0].text;
const first = await call();
const body = new URLSearchParams({ client_id: kept.client.client_id, token: kept.tokens.access_token });
await fetch(new URL("/oauth/revoke", endpoint), { method: "POST", body });
const second = await call();

await client.close();
callback.close();
console.log(JSON.stringify({ clientId: kept.client.client_id, tokenType: kept.tokens.token_type, results: [first, second] }));
