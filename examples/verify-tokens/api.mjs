// An API that trusts Toolgate's tokens, and tells each caller who they are. It needs `npm install jose`.
//
//   TOOLGATE_URL=http://127.0.0.1:8080 PORT=9000 [REQUIRE_DPOP=1] node api.mjs
//
// Register it as an OpenAPI resource with auth = "exchange", its URL as base_url, and /openapi.json as spec.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { EmbeddedJWK, calculateJwkThumbprint, createRemoteJWKSet, errors, jwtVerify } from "jose";

const { TOOLGATE_URL: issuer, TENANT: tenant = "default", PORT: port = "0", REQUIRE_DPOP: requireDpop } = process.env;
const scheme = requireDpop ? "DPoP" : "Bearer";
const keys = createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks.json`));

const SCOPE = "expenses:read";
const DESCRIPTION = {
  openapi: "3.1.0",
  info: { title: "Who am I", version: "1" },
  components: { securitySchemes: { toolgate: { type: "oauth2", flows: {} } } },
  paths: { "/me": { get: { operationId: "me", security: [{ toolgate: [SCOPE] }] } } },
};

// A proof must hold the current nonce, so only the proofs made with that one need remembering.
let nonce = randomUUID();
const usedProofs = new Set();
setInterval(() => {
  nonce = randomUUID();
  usedProofs.clear();
}, 60_000);

/** Its message is an OAuth error code. */
class Refusal extends Error {}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {URL} url
 * @returns {Promise<import("jose").JWTPayload>} the token's claims
 */
async function authenticate(request, url) {
  const [presentedAs, token] = request.headers.authorization?.split(" ") ?? [];
  if (presentedAs !== scheme) throw new Refusal("invalid_token");
  const { payload } = await jwtVerify(token, keys, { issuer, audience, algorithms: ["ES256"], typ: "at+jwt" });
  if (payload.tenant !== tenant) throw new Refusal("invalid_token");
  if (requireDpop) await checkProof(request, url, token, payload.cnf?.jkt);
  else if (payload.cnf) throw new Refusal("invalid_token");
  return payload;
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {URL} url
 * @param {string} token
 * @param {string | undefined} boundTo the thumbprint of the token's key
 */
async function checkProof(request, url, token, boundTo) {
  const options = { algorithms: ["ES256"], typ: "dpop+jwt", requiredClaims: ["jti"] };
  const { payload: proof, protectedHeader } = await jwtVerify(request.headers.dpop ?? "", EmbeddedJWK, options);
  const fits =
    (await calculateJwkThumbprint(protectedHeader.jwk)) === boundTo &&
    proof.ath === createHash("sha256").update(token).digest("base64url") &&
    proof.htm === request.method &&
    proof.htu === url.origin + url.pathname;
  if (!fits || usedProofs.has(proof.jti)) throw new Refusal("invalid_dpop_proof");
  if (proof.nonce !== nonce) throw new Refusal("use_dpop_nonce");
  usedProofs.add(proof.jti);
}

const server = createServer(async (request, response) => {
  const reply = (status, body, headers) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  const refuse = (status, error) =>
    reply(status, { error }, { "www-authenticate": `${scheme} error="${error}"`, ...(requireDpop && { "dpop-nonce": nonce }) });
  try {
    const url = new URL(audience + request.url);
    const claims = await authenticate(request, url);
    if (url.pathname === "/openapi.json") return reply(200, DESCRIPTION);
    if (url.pathname !== "/me") return reply(404, { error: "not_found" });
    if (!claims.scope?.split(" ").includes(SCOPE)) return refuse(403, "insufficient_scope");
    reply(200, { id: claims.sub, name: claims.preferred_username, through: claims.act?.sub });
  } catch (error) {
    if (error instanceof Refusal) return refuse(401, error.message);
    if (error instanceof errors.JOSEError) return refuse(401, "invalid_token");
    console.error(error);
    reply(500, { error: "server_error" });
  }
});
await once(server.listen(Number(port), "127.0.0.1"), "listening");
const audience = `http://127.0.0.1:${server.address().port}`;
console.log(audience);
