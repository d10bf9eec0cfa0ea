// An OpenID provider, on npm's oidc-provider. It prints its URL, which is also its issuer.
//
// It signs in and consents without asking, as whoever the test has named. A test steers it with
// `POST /control`, whose JSON sets any of `settings`, and whose answer counts the grants made so far, by type.
// `{"rotateKeys": true}` replaces the signing key.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

// It warns of its in-memory storage each time that it is set up.
console.warn = () => {};

const settings = {
  /** As in dynamic registration: client_id, client_secret, redirect_uris, grant_types... */
  clients: [],
  /** The claims of whoever signs in next. */
  user: { sub: "ada" },
  /** Further claims of access tokens, which are JWTs if they are asked for with a `resource`. */
  tokenClaims: {},
  scopes: ["read", "write"],
  accessTokenSeconds: 3600,
  acr: undefined,
};
const grants = {};

function newKey() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), kid: randomUUID(), use: "sig" };
}

function newProvider() {
  const provider = new Provider(issuer, {
    clients: settings.clients,
    jwks: { keys: [key] },
    cookies: { keys: ["only for tests"] },
    scopes: ["openid", "offline_access", ...settings.scopes],
    acrValues: ["basic", "mfa"],
    claims: {
      openid: ["sub"],
      email: ["email", "email_verified"],
      profile: ["preferred_username", "roles", "groups", "tenant"],
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...settings.user, sub }) }),
    extraTokenClaims: () => settings.tokenClaims,
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: { AccessToken: () => settings.accessTokenSeconds, ClientCredentials: () => settings.accessTokenSeconds },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
      revocation: { enabled: true },
      registration: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: settings.scopes.join(" "), accessTokenFormat: "jwt" }),
      },
    },
  });
  provider.on("grant.success", ({ oidc: { params } }) => (grants[params.grant_type] = (grants[params.grant_type] ?? 0) + 1));
  return provider;
}

async function signInAndConsent(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: settings.user.sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope ?? "");
  for (const resource of [params.resource ?? []].flat()) grant.addResourceScope(resource, params.scope ?? "");
  const login = { accountId: settings.user.sub, acr: settings.acr };
  await provider.interactionFinished(request, response, { login, consent: { grantId: await grant.save() } });
}

async function control(request, response) {
  const { rotateKeys, ...changes } = await json(request);
  Object.assign(settings, changes);
  if (rotateKeys) key = newKey();
  if (rotateKeys || changes.clients || changes.scopes) provider = newProvider();
  response.end(JSON.stringify(grants));
}

const server = createServer((request, response) => {
  if (request.url === "/control") return control(request, response);
  if (request.url.startsWith("/interaction/")) return signInAndConsent(request, response);
  return provider.callback()(request, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);
let key = newKey();
let provider = newProvider();
