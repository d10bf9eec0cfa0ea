// Generated from /api/openapi.json by `npm run api`. Do not edit.

export interface Schemas {
  "Activity": {
    id: number;
    time: string;
    tenant: string;
    kind: Schemas["ActivityKind"];
    action: string;
    user: string;
    client: string | null;
    resource: string | null;
    tool: string | null;
    outcome: Schemas["Outcome"];
    durationMicros: number;
    via: Schemas["Via"];
    userId?: string | null;
    ip?: string | null;
    country?: string | null;
    /** The caller's roles at the time of a call. */ roles?: string[];
    /** The id of the tool that was called, or of what was changed. */ targetId?: string | null;
    decisions: Schemas["Decision"][];
    /** The time spent waiting for the upstream, in microseconds. */ upstreamMicros?: number | null;
    /** The arguments were over the limit, so they are given as text: the start of their JSON. */ argumentsTruncated?: boolean;
    /** In bytes, of the whole reply. */ replyLength?: number | null;
    replyTruncated?: boolean;
    arguments: unknown;
    /** The start of the reply. */ reply: string | null;
  };
  "ActivityKind": "call" | "change" | "sign_in";
  "ActivityList": {
    items: Schemas["Activity"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Approval": {
    id: string;
    kind: Schemas["ApprovalKind"];
    state: Schemas["ApprovalState"];
    /** Its page. */ url: string;
    requester: string;
    client: string | null;
    tool: string;
    arguments: Record<string, unknown>;
    /** Send it back with an approval, and that is refused if the arguments have changed since. */ revision: number;
    editedBy: string | null;
    /** Every one of them must approve. */ flows: Schemas["FlowStanding"][];
    rejectedBy: string | null;
    comment: string | null;
    /** Whether it waits for the one who reads this. */ canDecide: boolean;
    createdAt: string;
    /** While it is pending: when the first of its flows runs out of time. */ expiresAt: string | null;
  };
  "ApprovalKind": "call";
  "ApprovalList": {
    items: Schemas["Approval"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ApprovalState": "pending" | "running" | "rejected" | "expired" | "approved" | "done" | "refused" | "unknown" | "cancelled";
  "ApprovalStep": {
    /** Whoever holds one of these is an approver. */ roles: string[];
    /** So is whoever has one of these names. */ users: string[];
    minApprovals: number;
    /** Addresses to tell, besides the approvers whose name is an address. */ emails: string[];
  };
  "AskingPolicy": {
    name: string;
    description: string;
  };
  "Auth": "none" | "exchange" | "client_credentials" | "user_oauth";
  "ClaimNames": {
    /** The user's name in Activities. */ name: string;
    roles: string;
    permissions: string;
    scope: string;
    /** Read only if the issuer is shared by all tenants. */ tenant: string;
  };
  "ClientAuth": "client_secret_basic" | "client_secret_post";
  "Connection": {
    resourceId: string;
    resource: string;
    /** Null while the caller has not connected an account. */ connectedAt: string | null;
    /** Where the caller, and nobody else, can connect one. */ url: string;
    /** What stands for the caller in that link. */ pseudonym: string;
  };
  "ConnectionList": {
    items: Schemas["Connection"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Consent": {
    id: string;
    tenant: string;
    userId: string;
    user: string;
    clientId: string;
    /** What the client called itself. */ clientName: string;
    /** The host that codes are sent to. Empty for a service account's client. */ destination: string;
    /** `/mcp`, or `/mcp/<toolset>`. */ endpoint: string;
    /** Null if the client may use all that the user holds. */ scopes: string[] | null;
    createdAt: string;
    /** When the client last got a token. */ usedAt: string;
  };
  "ConsentList": {
    items: Schemas["Consent"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Decision": {
    stage: Schemas["Stage"];
    verdict: Schemas["Verdict"];
    /** The rules that took part, by name. */ rules?: string[];
    reason?: string | null;
    /** How many values each detector hid. */ hidden?: Record<string, number>;
    /** What a hook wrote with `console.log`. */ logs?: string[];
  };
  "Edits": {
    name?: string | null;
    description?: string | null;
    inputSchema?: Schemas["InputSchema"] | null;
    /** OAuth scopes, separated by spaces. Empty for none. */ scope?: string | null;
    /** For a REST tool. */ method?: string | null;
    /** For a REST tool, such as `/receipts/{id}`. */ path?: string | null;
    /** For a GraphQL tool, such as `{ id name }`. */ selection?: string | null;
  };
  "Enrolment": {
    /** In base 32, for typing in. */ secret: string;
    /** The `otpauth:` URI, for a QR code. */ uri: string;
  };
  "Explanation": {
    /** `ok` if the call would be forwarded. */ outcome: Schemas["Outcome"];
    /** What the caller would be told instead. */ error: string | null;
    decisions: Schemas["Decision"][];
  };
  "FieldChange": {
    field: string;
    before: unknown;
    after: unknown;
  };
  "FlowStanding": {
    name: string;
    /** Those that ask for this flow. */ policies: Schemas["AskingPolicy"][];
    steps: Schemas["StepStanding"][];
    onTimeout: Schemas["OnTimeout"];
    /** Its time ran out, which this flow takes for a yes. */ approvedByTimeout: boolean;
  };
  "HookEvent": "call_tool" | "list_tools";
  "HookTrial": {
    /** What the script was given. */ event: Record<string, unknown>;
    /** What it returned, as a call or a listing would read it. */ result?: unknown;
    /** Why it failed, if it did. */ error?: string | null;
    logs: string[];
  };
  "HookTypes": {
    /** The text of `hooks.d.ts`. */ declarations: string;
  };
  "ImportReport": {
    added: string[];
    changed: string[];
    removed: string[];
    unchanged: number;
    /** Operations that cannot be called. */ skipped: Schemas["Skipped"][];
    /** Parts of the description that were left out or loosened. */ warnings: string[];
  };
  "InputSchema": Record<string, unknown>;
  "IssuedLink": {
    id: string;
    tenant: string;
    /** Of the account that it makes or recovers. */ name: string;
    roles: string[];
    /** The id of whoever made it. */ madeBy: string | null;
    expiresAt: string;
    /** Shown only now. Pass it on yourself: Toolgate sends no mail. */ url: string;
  };
  "IssuedToken": {
    id: string;
    userId: string;
    name: string;
    api: boolean;
    createdAt: string;
    expiresAt: string;
    /** Shown only now. */ token: string;
  };
  "Kind": "openapi" | "graphql" | "mcp" | "platform";
  "Link": {
    id: string;
    tenant: string;
    /** Of the account that it makes or recovers. */ name: string;
    roles: string[];
    /** The id of whoever made it. */ madeBy: string | null;
    expiresAt: string;
  };
  "LinkList": {
    items: Schemas["Link"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "MaskStyle": "redact" | "last_four" | "pseudonym";
  "MaskedSample": {
    text: string;
    /** How many values each detector hid. */ hidden: Record<string, number>;
  };
  "Me": {
    id: string;
    name: string;
    tenant: string;
    roles: string[];
    permissions: string[];
    /** An admin holds every scope, whether or not it is listed. */ scopes: string[];
  };
  "OnError": "deny" | "allow";
  "OnTimeout": "reject" | "approve";
  "OneOrMany": string | string[];
  "Outcome": "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown";
  "Pattern": {
    /** Shown in the placeholder and in the counts. */ name: string;
    regex: string;
  };
  "PendingChanges": {
    /** Names exactly these changes. Accepting takes it, so that nothing unseen is accepted. */ digest: string;
    added: string[];
    changed: string[];
    removed: string[];
    unchanged: number;
    diff: Schemas["ToolDiff"][];
  };
  "Per": "user" | "tenant" | "client" | "tool";
  "PolicyAction": "deny" | "rate_limit" | "step_up" | "approval";
  "PolicyMode": "enforce" | "record";
  "Problem": {
    /** Always `about:blank`: the status says what kind of problem it is. */ type: string;
    title: string;
    status: number;
    detail: string;
    /** The field of the request that is wrong. */ field?: string | null;
  };
  "ProviderClaims": {
    /** What `roleMap` reads, such as `groups`. */ roles: string;
    /** Read only if the provider is shared by all tenants. */ tenant: string;
  };
  "RecoveryCodes": {
    /** Shown only now. Each stands in once for a code from the app. */ recoveryCodes: string[];
  };
  "Registration": {
    /** Its `client_id`. */ id: string;
    /** What it calls itself. */ name: string;
    redirectUris: string[];
    consents: number;
    createdAt: string;
  };
  "RegistrationList": {
    items: Schemas["Registration"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Replay": {
    /** The recorded calls that the policy selects, and that got as far as the policy stage. */ considered: number;
    changedCount: number;
    unjudgedCount: number;
    /** The first 200 that would have ended differently. */ changed: Schemas["ReplayedCall"][];
    /** The first 200 whose record does not hold what the condition reads. */ unjudged: Schemas["ReplayedCall"][];
  };
  "ReplayedCall": {
    activityId: number;
    time: string;
    user: string;
    tool: string | null;
    /** How it ended. */ outcome: Schemas["Outcome"];
    reason: string;
  };
  "ResourceStatus": {
    toolCount: number;
    /** The names of the headers that are stored for it. */ headerNames: string[];
    /** The `aud` of the tokens that Toolgate issues for it, if it does. */ audience: string | null;
    importedAt: string | null;
    hasPendingChanges: boolean;
    /** Why the latest look at its tools failed. */ problem: string | null;
    /** Operations that cannot be called. */ skipped: Schemas["Skipped"][];
    /** Parts of the description that were left out or loosened. */ warnings: string[];
  };
  "Role": {
    name: string;
    description: string;
    /** Toolgate's own, which start with `toolgate:`, or any that the team's access rules ask for. */ permissions: string[];
    /** OAuth scopes of the team's APIs. */ scopes: string[];
  };
  "RoleList": {
    items: Schemas["Role"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "RoleMap": Record<string, Schemas["OneOrMany"]>;
  "SavedAccessRule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** The caller needs any one of these. */ roles: string[];
    /** The caller needs all of these. */ permissions: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedApprovalFlow": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Each opens when the one before it has its approvals. */ steps: Schemas["ApprovalStep"][];
    /** How long a call waits before it answers `approval_pending`. */ holdSeconds: number;
    /** How long the approvers have, for all steps together. */ timeoutSeconds: number;
    onTimeout: Schemas["OnTimeout"];
    /** How often the approvers of the open step are told again. The default is never. */ remindSeconds: number | null;
    /** How long the outcome waits for the caller to repeat the call. */ collectSeconds: number;
    allowSelfApproval: boolean;
    /** The origins of the webhooks that are set. Toolgate fills this in. */ webhookOrigins: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedHook": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    on: Schemas["HookEvent"];
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. On `call_tool` these cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** JavaScript that sets `exports.onEvent`. */ script: string;
    /** For one event, with its fetches. */ timeoutMs: number;
    /** What happens when the script throws, runs out of time or memory, or returns something else than it should. */ onError: Schemas["OnError"];
    /** Where `fetch` may go, such as `api.example.com`, `*.example.com` or `10.0.0.5:8080`. */ allowedHosts: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedIdentityProvider": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Part of its redirect URI: `/sign-in/callback/<name>`, and then `/<tenant>` if one tenant other than `default` owns it. */ name: string;
    /** What its button says. The default is the name. */ label: string | null;
    /** Its issuer URL, from which the rest is discovered. */ issuer: string;
    clientId: string;
    /** Asked for besides `openid`. */ scopes: string[];
    /** Whoever has a verified email address at one of these may sign in. */ allowedDomains: string[];
    /** Toolgate roles for those at an allowed domain. */ defaultRoles: string[];
    roleMap: Schemas["RoleMap"];
    claims: Schemas["ProviderClaims"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedIssuer": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Exactly as in its tokens' `iss`. */ issuer: string;
    /** What its tokens' `aud` must hold. */ audience: string;
    /** Its key set. Without this or `jwksUrl`, the keys are discovered. */ jwks: unknown;
    jwksUrl: string | null;
    /** Toolgate roles for everyone who has a token. */ defaultRoles: string[];
    /** From a role in the token to the Toolgate role, or roles, that it gives. */ roleMap: Schemas["RoleMap"];
    /** Its tokens are good for the REST API too. */ api: boolean;
    /** Accepts only tokens whose `typ` is `at+jwt` (RFC 9068), which no ID token is. */ requireAtJwt: boolean;
    claims: Schemas["ClaimNames"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedMaskingRule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** A CEL condition. Without one, or if it cannot be evaluated, the rule applies. */ when: string | null;
    /** Categories such as `pci`, or detectors such as `email`. */ detect: string[];
    patterns: Schemas["Pattern"][];
    /** JSON fields that are hidden whatever they hold: `name`, `customer.*.street` or `$.owner`. */ fields: string[];
    /** JSON fields that this rule leaves alone. */ exceptFields: string[];
    style: Schemas["MaskStyle"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedOAuthClient": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Its `client_id`, which cannot be changed. */ name: string;
    /** What the consent page calls it. */ title: string | null;
    redirectUris: string[];
    /** The most that it may use of a user's scopes. Without this, all of them. */ scopes: string[] | null;
    /** The name of the service account that it acts as with client credentials. */ serviceAccount: string | null;
    /** Its public keys, for `private_key_jwt`. */ jwks: unknown;
    jwksUrl: string | null;
    requiresDpop: boolean;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedPolicy": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** A CEL condition. Without one, or if it cannot be evaluated, the policy matches. */ when: string | null;
    action: Schemas["PolicyAction"];
    mode: Schemas["PolicyMode"];
    /** What the caller, or an approver, is told. */ message: string | null;
    /** For `approval`: the approval flow's name. */ flow: string | null;
    /** For `rate_limit`: how many calls any one period may have. */ limit: number | null;
    /** For `rate_limit`. The default is 60. */ periodSeconds: number | null;
    /** For `rate_limit`. The default is `user`. */ per: Schemas["Per"] | null;
    /** For `step_up`: how recent the stronger sign-in must be. The default is 300. */ maxAgeSeconds: number | null;
    /** For `step_up`: the `acr` that an identity provider must confirm. */ acr: string | null;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedResource": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["Kind"];
    status: Schemas["Status"];
    /** Where calls go. For an OpenAPI resource it replaces the description's servers. */ baseUrl: string | null;
    /** Follows the base URL, such as `/mcp`. */ path: string | null;
    /** The URL of the API's description. In the config file, also a file. */ spec: string | null;
    /** GraphQL operation documents that become tools too, named like `spec`. */ operations: string[];
    /** Starts each tool's name. The default is the resource's name; empty means none. */ prefix: string | null;
    auth: Schemas["Auth"] | null;
    /** The `aud` of its tokens, in place of its URL. For instance admins only. Its status shows the one in force. */ audience: string | null;
    /** The outside authorization server that its tokens come from. The endpoints are discovered. */ issuer: string | null;
    /** Where people sign in, at a server that has no metadata. */ authorizationUrl: string | null;
    /** Where tokens come from, at a server that has no metadata. */ tokenUrl: string | null;
    /** Who Toolgate is at that server. */ clientId: string | null;
    /** The default follows the server's metadata, and without any is `client_secret_post`. */ clientAuth: Schemas["ClientAuth"] | null;
    /** What Toolgate's own client asks for, or with `user_oauth` what people are asked to grant. */ scopes: string[];
    /** More parameters for that server, such as `audience`. An empty `resource` leaves that one out. */ oauthParameters: Record<string, string>;
    /** Offers only the operations that change nothing. */ readOnly: boolean;
    /** Offers only the operations with these names, with or without the prefix. */ include: string[];
    exclude: string[];
    requiresDpop: boolean;
    /** What its tools return, such as `pii`. */ labels: string[];
    sync: Schemas["SyncMode"];
    /** How long a call may take. The default is 60. */ timeoutSeconds: number | null;
    /** The program of a stdio MCP server. Config file only. */ command: string | null;
    /** Its working directory. The default is the config file's folder. */ cwd: string | null;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedRole": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Toolgate's own, which start with `toolgate:`, or any that the team's access rules ask for. */ permissions: string[];
    /** OAuth scopes of the team's APIs. */ scopes: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedToolset": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** Given to clients as the server's instructions. */ description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These bring an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    mode: Schemas["ToolsetMode"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SigningKey": {
    /** The `kid` of the tokens that it signed. */ id: string;
    createdAt: string;
    /** When it leaves the JWKS. The key that signs now has none. */ expiresAt: string | null;
  };
  "SigningKeyList": {
    items: Schemas["SigningKey"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Skipped": {
    operation: string;
    reason: string;
  };
  "Stage": "access" | "validation" | "policy" | "approval" | "hook" | "masking";
  "Status": "Active" | "Inactive" | "Deleted";
  "StepStanding": {
    roles: string[];
    users: string[];
    minApprovals: number;
    approvedBy: string[];
    /** It is this step's turn. */ open: boolean;
  };
  "StoredAccessRule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** The caller needs any one of these. */ roles: string[];
    /** The caller needs all of these. */ permissions: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredAccessRuleList": {
    items: Schemas["StoredAccessRule"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredApprovalFlow": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Each opens when the one before it has its approvals. */ steps: Schemas["ApprovalStep"][];
    /** How long a call waits before it answers `approval_pending`. */ holdSeconds: number;
    /** How long the approvers have, for all steps together. */ timeoutSeconds: number;
    onTimeout: Schemas["OnTimeout"];
    /** How often the approvers of the open step are told again. The default is never. */ remindSeconds: number | null;
    /** How long the outcome waits for the caller to repeat the call. */ collectSeconds: number;
    allowSelfApproval: boolean;
    /** The origins of the webhooks that are set. Toolgate fills this in. */ webhookOrigins: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredApprovalFlowList": {
    items: Schemas["StoredApprovalFlow"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredHook": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    on: Schemas["HookEvent"];
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. On `call_tool` these cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** JavaScript that sets `exports.onEvent`. */ script: string;
    /** For one event, with its fetches. */ timeoutMs: number;
    /** What happens when the script throws, runs out of time or memory, or returns something else than it should. */ onError: Schemas["OnError"];
    /** Where `fetch` may go, such as `api.example.com`, `*.example.com` or `10.0.0.5:8080`. */ allowedHosts: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredHookList": {
    items: Schemas["StoredHook"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredIdentityProvider": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Part of its redirect URI: `/sign-in/callback/<name>`, and then `/<tenant>` if one tenant other than `default` owns it. */ name: string;
    /** What its button says. The default is the name. */ label: string | null;
    /** Its issuer URL, from which the rest is discovered. */ issuer: string;
    clientId: string;
    /** Asked for besides `openid`. */ scopes: string[];
    /** Whoever has a verified email address at one of these may sign in. */ allowedDomains: string[];
    /** Toolgate roles for those at an allowed domain. */ defaultRoles: string[];
    roleMap: Schemas["RoleMap"];
    claims: Schemas["ProviderClaims"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredIdentityProviderList": {
    items: Schemas["StoredIdentityProvider"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredIssuer": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Exactly as in its tokens' `iss`. */ issuer: string;
    /** What its tokens' `aud` must hold. */ audience: string;
    /** Its key set. Without this or `jwksUrl`, the keys are discovered. */ jwks: unknown;
    jwksUrl: string | null;
    /** Toolgate roles for everyone who has a token. */ defaultRoles: string[];
    /** From a role in the token to the Toolgate role, or roles, that it gives. */ roleMap: Schemas["RoleMap"];
    /** Its tokens are good for the REST API too. */ api: boolean;
    /** Accepts only tokens whose `typ` is `at+jwt` (RFC 9068), which no ID token is. */ requireAtJwt: boolean;
    claims: Schemas["ClaimNames"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredIssuerList": {
    items: Schemas["StoredIssuer"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredMaskingRule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** A CEL condition. Without one, or if it cannot be evaluated, the rule applies. */ when: string | null;
    /** Categories such as `pci`, or detectors such as `email`. */ detect: string[];
    patterns: Schemas["Pattern"][];
    /** JSON fields that are hidden whatever they hold: `name`, `customer.*.street` or `$.owner`. */ fields: string[];
    /** JSON fields that this rule leaves alone. */ exceptFields: string[];
    style: Schemas["MaskStyle"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredMaskingRuleList": {
    items: Schemas["StoredMaskingRule"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredOAuthClient": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    /** Its `client_id`, which cannot be changed. */ name: string;
    /** What the consent page calls it. */ title: string | null;
    redirectUris: string[];
    /** The most that it may use of a user's scopes. Without this, all of them. */ scopes: string[] | null;
    /** The name of the service account that it acts as with client credentials. */ serviceAccount: string | null;
    /** Its public keys, for `private_key_jwt`. */ jwks: unknown;
    jwksUrl: string | null;
    requiresDpop: boolean;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredOAuthClientList": {
    items: Schemas["StoredOAuthClient"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredPolicy": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These cover an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    /** A CEL condition. Without one, or if it cannot be evaluated, the policy matches. */ when: string | null;
    action: Schemas["PolicyAction"];
    mode: Schemas["PolicyMode"];
    /** What the caller, or an approver, is told. */ message: string | null;
    /** For `approval`: the approval flow's name. */ flow: string | null;
    /** For `rate_limit`: how many calls any one period may have. */ limit: number | null;
    /** For `rate_limit`. The default is 60. */ periodSeconds: number | null;
    /** For `rate_limit`. The default is `user`. */ per: Schemas["Per"] | null;
    /** For `step_up`: how recent the stronger sign-in must be. The default is 300. */ maxAgeSeconds: number | null;
    /** For `step_up`: the `acr` that an identity provider must confirm. */ acr: string | null;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredPolicyList": {
    items: Schemas["StoredPolicy"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredResource": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["Kind"];
    status: Schemas["Status"];
    /** Where calls go. For an OpenAPI resource it replaces the description's servers. */ baseUrl: string | null;
    /** Follows the base URL, such as `/mcp`. */ path: string | null;
    /** The URL of the API's description. In the config file, also a file. */ spec: string | null;
    /** GraphQL operation documents that become tools too, named like `spec`. */ operations: string[];
    /** Starts each tool's name. The default is the resource's name; empty means none. */ prefix: string | null;
    auth: Schemas["Auth"] | null;
    /** The `aud` of its tokens, in place of its URL. For instance admins only. Its status shows the one in force. */ audience: string | null;
    /** The outside authorization server that its tokens come from. The endpoints are discovered. */ issuer: string | null;
    /** Where people sign in, at a server that has no metadata. */ authorizationUrl: string | null;
    /** Where tokens come from, at a server that has no metadata. */ tokenUrl: string | null;
    /** Who Toolgate is at that server. */ clientId: string | null;
    /** The default follows the server's metadata, and without any is `client_secret_post`. */ clientAuth: Schemas["ClientAuth"] | null;
    /** What Toolgate's own client asks for, or with `user_oauth` what people are asked to grant. */ scopes: string[];
    /** More parameters for that server, such as `audience`. An empty `resource` leaves that one out. */ oauthParameters: Record<string, string>;
    /** Offers only the operations that change nothing. */ readOnly: boolean;
    /** Offers only the operations with these names, with or without the prefix. */ include: string[];
    exclude: string[];
    requiresDpop: boolean;
    /** What its tools return, such as `pii`. */ labels: string[];
    sync: Schemas["SyncMode"];
    /** How long a call may take. The default is 60. */ timeoutSeconds: number | null;
    /** The program of a stdio MCP server. Config file only. */ command: string | null;
    /** Its working directory. The default is the config file's folder. */ cwd: string | null;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredResourceList": {
    items: Schemas["StoredResource"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredRole": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** Toolgate's own, which start with `toolgate:`, or any that the team's access rules ask for. */ permissions: string[];
    /** OAuth scopes of the team's APIs. */ scopes: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredRoleList": {
    items: Schemas["StoredRole"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredToolset": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** Given to clients as the server's instructions. */ description: string;
    /** Tool names, with `*` wildcards. */ tools: string[];
    /** Resource names. These bring an MCP server's prompts and resources too. */ resources: string[];
    /** Narrows the choice to tools with these HTTP methods. */ methods: string[];
    mode: Schemas["ToolsetMode"];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredToolsetList": {
    items: Schemas["StoredToolset"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "SyncMode": "review" | "auto";
  "Tenant": {
    name: string;
    createdAt: string;
  };
  "TenantList": {
    items: Schemas["Tenant"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Token": {
    id: string;
    userId: string;
    name: string;
    api: boolean;
    createdAt: string;
    expiresAt: string;
  };
  "TokenList": {
    items: Schemas["Token"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Tool": {
    id: string;
    tenant: string;
    resourceId: string;
    resource: string;
    name: string;
    /** Its first name, which patterns go on matching. */ importedName: string;
    /** What its resource calls it. */ sourceName: string;
    status: Schemas["Status"];
    description: string;
    inputSchema: Schemas["InputSchema"];
    /** The OAuth scopes that a caller needs, separated by spaces. */ scope: string | null;
    method: string | null;
    path: string | null;
    selection: string | null;
    /** What people have changed. */ edits: Schemas["Edits"];
    version: number;
    createdAt: string;
    updatedAt: string;
  };
  "ToolDiff": {
    tool: string;
    fields: Schemas["FieldChange"][];
  };
  "ToolList": {
    items: Schemas["Tool"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ToolsetMode": "list" | "search";
  "Unmatched": {
    /** The entry's id. */ id: string;
    /** The kind of entry, such as `access rule`. */ kind: string;
    tenant: string;
    name: string;
    /** The config file declares the entry. */ declared: boolean;
    /** `tools`, `resources`, `methods`, `include`, `exclude` or `flow`. */ field: string;
    pattern: string;
  };
  "UnmatchedList": {
    items: Schemas["Unmatched"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "User": {
    id: string;
    tenant: string;
    name: string;
    kind: Schemas["UserKind"];
    roles: string[];
    /** Further roles, which follow an identity provider's claims at each sign-in. */ mappedRoles: string[];
    disabled: boolean;
    hasPassword: boolean;
    hasTotp: boolean;
    /** The identity provider at which they sign in. */ issuer: string | null;
    createdAt: string;
  };
  "UserKind": "person" | "service";
  "UserList": {
    items: Schemas["User"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Verdict": "allow" | "deny" | "rate_limited" | "step_up" | "needs_approval" | "masked" | "noted";
  "Via": "mcp" | "api" | "cli" | "config" | "browser" | "oauth" | "system";
}

export interface Operations {
  acceptPendingChanges: {
    input: { id: string; body: { digest: string; }; };
    reply: Schemas["ImportReport"];
  };
  approveRequest: {
    input: { id: string; body?: { arguments?: Record<string, unknown> | null; revision?: number | null; }; };
    reply: Schemas["Approval"];
  };
  changeMyPassword: {
    input: { body: { currentPassword: string; password: string; }; };
    reply: undefined;
  };
  confirmMyTotp: {
    input: { body: { code: string; }; };
    reply: Schemas["RecoveryCodes"];
  };
  createAccessRule: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; roles?: string[]; permissions?: string[]; tenant?: string; }; };
    reply: Schemas["SavedAccessRule"];
  };
  createApprovalFlow: {
    input: { body: { name: string; description?: string; steps: ({ roles?: string[]; users?: string[]; minApprovals?: number; emails?: string[]; })[]; holdSeconds?: number; timeoutSeconds?: number; onTimeout?: "reject" | "approve"; remindSeconds?: number | null; collectSeconds?: number; allowSelfApproval?: boolean; slackUrl?: string | null; webhookUrl?: string | null; webhookSecret?: string | null; webhookOrigins?: string[]; tenant?: string; }; };
    reply: Schemas["SavedApprovalFlow"];
  };
  createHook: {
    input: { body: { name: string; description?: string; on?: "call_tool" | "list_tools"; tools?: string[]; resources?: string[]; methods?: string[]; script: string; timeoutMs?: number; onError?: "deny" | "allow"; allowedHosts?: string[]; tenant?: string; }; };
    reply: Schemas["SavedHook"];
  };
  createIdentityProvider: {
    input: { body: { name: string; label?: string | null; issuer: string; clientId: string; clientSecret?: string | null; scopes?: string[]; allowedDomains?: string[]; defaultRoles?: string[]; roleMap?: Record<string, string | string[]>; claims?: { roles?: string; tenant?: string; }; tenant?: string; }; };
    reply: Schemas["SavedIdentityProvider"];
  };
  createInvitation: {
    input: { body: { name: string; roles?: string[]; tenant?: string | null; }; };
    reply: Schemas["IssuedLink"];
  };
  createIssuer: {
    input: { body: { issuer: string; audience: string; jwks?: unknown; jwksUrl?: string | null; defaultRoles?: string[]; roleMap?: Record<string, string | string[]>; api?: boolean; requireAtJwt?: boolean; claims?: { name?: string; roles?: string; permissions?: string; scope?: string; tenant?: string; }; tenant?: string; }; };
    reply: Schemas["SavedIssuer"];
  };
  createMaskingRule: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; detect?: string[]; patterns?: ({ name: string; regex: string; })[]; fields?: string[]; exceptFields?: string[]; style?: "redact" | "last_four" | "pseudonym"; tenant?: string; }; };
    reply: Schemas["SavedMaskingRule"];
  };
  createMyToken: {
    input: { body: { name: string; api?: boolean; days?: number | null; }; };
    reply: Schemas["IssuedToken"];
  };
  createOauthClient: {
    input: { body: { name: string; title?: string | null; redirectUris?: string[]; scopes?: string[] | null; serviceAccount?: string | null; secret?: string | null; jwks?: unknown; jwksUrl?: string | null; requiresDpop?: boolean; tenant?: string; }; };
    reply: Schemas["SavedOAuthClient"];
  };
  createPolicy: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; action: "deny" | "rate_limit" | "step_up" | "approval"; mode?: "enforce" | "record"; message?: string | null; flow?: string | null; limit?: number | null; periodSeconds?: number | null; per?: "user" | "tenant" | "client" | "tool" | null; maxAgeSeconds?: number | null; acr?: string | null; tenant?: string; }; };
    reply: Schemas["SavedPolicy"];
  };
  createRecoveryLink: {
    input: { id: string; };
    reply: Schemas["IssuedLink"];
  };
  createResource: {
    input: { body: { name: string; description?: string; kind?: "openapi" | "graphql" | "mcp" | "platform"; status?: "Active" | "Inactive" | "Deleted"; baseUrl?: string | null; path?: string | null; spec?: string | null; operations?: string[]; prefix?: string | null; auth?: "none" | "exchange" | "client_credentials" | "user_oauth" | null; headers?: Record<string, string>; query?: Record<string, string>; audience?: string | null; issuer?: string | null; authorizationUrl?: string | null; tokenUrl?: string | null; clientId?: string | null; clientSecret?: string | null; clientAuth?: "client_secret_basic" | "client_secret_post" | null; scopes?: string[]; oauthParameters?: Record<string, string>; readOnly?: boolean; include?: string[]; exclude?: string[]; requiresDpop?: boolean; labels?: string[]; sync?: "review" | "auto"; timeoutSeconds?: number | null; command?: string | null; args?: string[]; env?: Record<string, string>; cwd?: string | null; tenant?: string; }; };
    reply: Schemas["SavedResource"];
  };
  createRole: {
    input: { body: { name: string; description?: string; permissions?: string[]; scopes?: string[]; tenant?: string; }; };
    reply: Schemas["SavedRole"];
  };
  createServiceAccount: {
    input: { body: { name: string; roles?: string[]; tenant?: string | null; }; };
    reply: Schemas["User"];
  };
  createTenant: {
    input: { body: { name: string; }; };
    reply: Schemas["Tenant"];
  };
  createTool: {
    input: { body: { resourceId: string; name: string; description: string; inputSchema?: Record<string, unknown> | null; scope?: string | null; method?: string | null; path?: string | null; }; };
    reply: Schemas["Tool"];
  };
  createToolset: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; mode?: "list" | "search"; tenant?: string; }; };
    reply: Schemas["SavedToolset"];
  };
  createUserToken: {
    input: { id: string; body: { name: string; api?: boolean; days?: number | null; }; };
    reply: Schemas["IssuedToken"];
  };
  deleteAccessRule: {
    input: { id: string; };
    reply: undefined;
  };
  deleteApprovalFlow: {
    input: { id: string; };
    reply: undefined;
  };
  deleteHook: {
    input: { id: string; };
    reply: undefined;
  };
  deleteIdentityProvider: {
    input: { id: string; };
    reply: undefined;
  };
  deleteIssuer: {
    input: { id: string; };
    reply: undefined;
  };
  deleteMaskingRule: {
    input: { id: string; };
    reply: undefined;
  };
  deleteOauthClient: {
    input: { id: string; };
    reply: undefined;
  };
  deleteOauthRegistration: {
    input: { id: string; };
    reply: undefined;
  };
  deletePolicy: {
    input: { id: string; };
    reply: undefined;
  };
  deleteResource: {
    input: { id: string; };
    reply: undefined;
  };
  deleteRole: {
    input: { id: string; };
    reply: undefined;
  };
  deleteTool: {
    input: { id: string; };
    reply: undefined;
  };
  deleteToolset: {
    input: { id: string; };
    reply: undefined;
  };
  deleteUser: {
    input: { id: string; };
    reply: undefined;
  };
  disconnectAccount: {
    input: { id: string; };
    reply: undefined;
  };
  explainCall: {
    input: { body: { user: string; tool: string; arguments?: Record<string, unknown>; tenant?: string | null; toolset?: string | null; ip?: string | null; country?: string | null; }; };
    reply: Schemas["Explanation"];
  };
  getAccessRule: {
    input: { id: string; };
    reply: Schemas["StoredAccessRule"];
  };
  getActivity: {
    input: { id: string; };
    reply: Schemas["Activity"];
  };
  getApproval: {
    input: { id: string; };
    reply: Schemas["Approval"];
  };
  getApprovalFlow: {
    input: { id: string; };
    reply: Schemas["StoredApprovalFlow"];
  };
  getHook: {
    input: { id: string; };
    reply: Schemas["StoredHook"];
  };
  getHookTypes: {
    input: Record<never, never>;
    reply: Schemas["HookTypes"];
  };
  getIdentityProvider: {
    input: { id: string; };
    reply: Schemas["StoredIdentityProvider"];
  };
  getIssuer: {
    input: { id: string; };
    reply: Schemas["StoredIssuer"];
  };
  getMaskingRule: {
    input: { id: string; };
    reply: Schemas["StoredMaskingRule"];
  };
  getMe: {
    input: Record<never, never>;
    reply: Schemas["Me"];
  };
  getOauthClient: {
    input: { id: string; };
    reply: Schemas["StoredOAuthClient"];
  };
  getOpenApiDocument: {
    input: Record<never, never>;
    reply: unknown;
  };
  getPendingChanges: {
    input: { id: string; };
    reply: Schemas["PendingChanges"];
  };
  getPolicy: {
    input: { id: string; };
    reply: Schemas["StoredPolicy"];
  };
  getResource: {
    input: { id: string; };
    reply: Schemas["StoredResource"];
  };
  getResourceStatus: {
    input: { id: string; };
    reply: Schemas["ResourceStatus"];
  };
  getRole: {
    input: { id: string; };
    reply: Schemas["StoredRole"];
  };
  getTool: {
    input: { id: string; };
    reply: Schemas["Tool"];
  };
  getToolset: {
    input: { id: string; };
    reply: Schemas["StoredToolset"];
  };
  getUser: {
    input: { id: string; };
    reply: Schemas["User"];
  };
  importTools: {
    input: { id: string; body?: { specText?: string | null; files?: Record<string, string>; }; };
    reply: Schemas["ImportReport"];
  };
  listAccessRules: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredAccessRuleList"];
  };
  listActivities: {
    input: { query?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ActivityList"];
  };
  listApprovalFlows: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredApprovalFlowList"];
  };
  listApprovals: {
    input: { query?: { state?: "pending" | "running" | "rejected" | "expired" | "approved" | "done" | "refused" | "unknown" | "cancelled" | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ApprovalList"];
  };
  listBuiltInRoles: {
    input: Record<never, never>;
    reply: Schemas["RoleList"];
  };
  listConnections: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConnectionList"];
  };
  listConsents: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConsentList"];
  };
  listHooks: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredHookList"];
  };
  listIdentityProviders: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredIdentityProviderList"];
  };
  listInvitations: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["LinkList"];
  };
  listIssuers: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredIssuerList"];
  };
  listMaskingRules: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredMaskingRuleList"];
  };
  listMyConsents: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConsentList"];
  };
  listMyTokens: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TokenList"];
  };
  listOauthClients: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredOAuthClientList"];
  };
  listOauthRegistrations: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["RegistrationList"];
  };
  listPolicies: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredPolicyList"];
  };
  listResources: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredResourceList"];
  };
  listRoles: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredRoleList"];
  };
  listSigningKeys: {
    input: Record<never, never>;
    reply: Schemas["SigningKeyList"];
  };
  listTenants: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TenantList"];
  };
  listTools: {
    input: { query?: { tenant?: string | null; resourceId?: string | null; status?: "Active" | "Inactive" | "Deleted" | null; search?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ToolList"];
  };
  listToolsets: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredToolsetList"];
  };
  listUnmatchedPatterns: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["UnmatchedList"];
  };
  listUserTokens: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TokenList"];
  };
  listUsers: {
    input: { query?: { tenant?: string | null; kind?: "person" | "service" | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["UserList"];
  };
  rejectRequest: {
    input: { id: string; body?: { comment?: string | null; }; };
    reply: Schemas["Approval"];
  };
  removeMyTotp: {
    input: { body: { password: string; code: string; }; };
    reply: undefined;
  };
  replayPolicy: {
    input: { body: { policy: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; action: "deny" | "rate_limit" | "step_up" | "approval"; mode?: "enforce" | "record"; message?: string | null; flow?: string | null; limit?: number | null; periodSeconds?: number | null; per?: "user" | "tenant" | "client" | "tool" | null; maxAgeSeconds?: number | null; acr?: string | null; }; filter?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; }; last?: number | null; }; };
    reply: Schemas["Replay"];
  };
  revokeMyToken: {
    input: { id: string; };
    reply: undefined;
  };
  revokeToken: {
    input: { id: string; };
    reply: undefined;
  };
  rotateSigningKey: {
    input: { body?: { revoke?: boolean; }; };
    reply: Schemas["SigningKeyList"];
  };
  setDpopRequirement: {
    input: { body: { resourceId: string; requiresDpop: boolean; }; };
    reply: Schemas["SavedResource"];
  };
  setSensitivityLabels: {
    input: { body: { resourceId: string; labels: string[]; }; };
    reply: Schemas["SavedResource"];
  };
  startMyTotp: {
    input: { body: { password: string; }; };
    reply: Schemas["Enrolment"];
  };
  testHook: {
    input: { body: { hook: { name: string; description?: string; on?: "call_tool" | "list_tools"; tools?: string[]; resources?: string[]; methods?: string[]; script: string; timeoutMs?: number; onError?: "deny" | "allow"; allowedHosts?: string[]; }; event?: Record<string, unknown>; }; };
    reply: Schemas["HookTrial"];
  };
  testMaskingRule: {
    input: { body: { rule: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; detect?: string[]; patterns?: ({ name: string; regex: string; })[]; fields?: string[]; exceptFields?: string[]; style?: "redact" | "last_four" | "pseudonym"; }; text: string; }; };
    reply: Schemas["MaskedSample"];
  };
  updateAccessRule: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; roles?: string[] | null; permissions?: string[] | null; version?: number; }; };
    reply: Schemas["SavedAccessRule"];
  };
  updateApprovalFlow: {
    input: { id: string; body?: { name?: string | null; description?: string | null; steps?: ({ roles?: string[]; users?: string[]; minApprovals?: number; emails?: string[]; })[] | null; holdSeconds?: number | null; timeoutSeconds?: number | null; onTimeout?: "reject" | "approve" | null; remindSeconds?: number | null | null; collectSeconds?: number | null; allowSelfApproval?: boolean | null; slackUrl?: string | null | null; webhookUrl?: string | null | null; webhookSecret?: string | null | null; webhookOrigins?: string[] | null; version?: number; }; };
    reply: Schemas["SavedApprovalFlow"];
  };
  updateHook: {
    input: { id: string; body?: { name?: string | null; description?: string | null; on?: "call_tool" | "list_tools" | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; script?: string | null; timeoutMs?: number | null; onError?: "deny" | "allow" | null; allowedHosts?: string[] | null; version?: number; }; };
    reply: Schemas["SavedHook"];
  };
  updateIdentityProvider: {
    input: { id: string; body?: { name?: string | null; label?: string | null | null; issuer?: string | null; clientId?: string | null; clientSecret?: string | null | null; scopes?: string[] | null; allowedDomains?: string[] | null; defaultRoles?: string[] | null; roleMap?: Record<string, string | string[]> | null; claims?: { roles?: string; tenant?: string; } | null; version?: number; }; };
    reply: Schemas["SavedIdentityProvider"];
  };
  updateIssuer: {
    input: { id: string; body?: { issuer?: string | null; audience?: string | null; jwks?: unknown | null; jwksUrl?: string | null | null; defaultRoles?: string[] | null; roleMap?: Record<string, string | string[]> | null; api?: boolean | null; requireAtJwt?: boolean | null; claims?: { name?: string; roles?: string; permissions?: string; scope?: string; tenant?: string; } | null; version?: number; }; };
    reply: Schemas["SavedIssuer"];
  };
  updateMaskingRule: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; when?: string | null | null; detect?: string[] | null; patterns?: ({ name: string; regex: string; })[] | null; fields?: string[] | null; exceptFields?: string[] | null; style?: "redact" | "last_four" | "pseudonym" | null; version?: number; }; };
    reply: Schemas["SavedMaskingRule"];
  };
  updateOauthClient: {
    input: { id: string; body?: { name?: string | null; title?: string | null | null; redirectUris?: string[] | null; scopes?: string[] | null | null; serviceAccount?: string | null | null; secret?: string | null | null; jwks?: unknown | null; jwksUrl?: string | null | null; requiresDpop?: boolean | null; version?: number; }; };
    reply: Schemas["SavedOAuthClient"];
  };
  updatePolicy: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; when?: string | null | null; action?: "deny" | "rate_limit" | "step_up" | "approval" | null; mode?: "enforce" | "record" | null; message?: string | null | null; flow?: string | null | null; limit?: number | null | null; periodSeconds?: number | null | null; per?: "user" | "tenant" | "client" | "tool" | null | null; maxAgeSeconds?: number | null | null; acr?: string | null | null; version?: number; }; };
    reply: Schemas["SavedPolicy"];
  };
  updateResource: {
    input: { id: string; body?: { name?: string | null; description?: string | null; kind?: "openapi" | "graphql" | "mcp" | "platform" | null; status?: "Active" | "Inactive" | "Deleted" | null; baseUrl?: string | null | null; path?: string | null | null; spec?: string | null | null; operations?: string[] | null; prefix?: string | null | null; auth?: "none" | "exchange" | "client_credentials" | "user_oauth" | null | null; headers?: Record<string, string> | null; query?: Record<string, string> | null; audience?: string | null | null; issuer?: string | null | null; authorizationUrl?: string | null | null; tokenUrl?: string | null | null; clientId?: string | null | null; clientSecret?: string | null | null; clientAuth?: "client_secret_basic" | "client_secret_post" | null | null; scopes?: string[] | null; oauthParameters?: Record<string, string> | null; readOnly?: boolean | null; include?: string[] | null; exclude?: string[] | null; requiresDpop?: boolean | null; labels?: string[] | null; sync?: "review" | "auto" | null; timeoutSeconds?: number | null | null; command?: string | null | null; args?: string[] | null; env?: Record<string, string> | null; cwd?: string | null | null; version?: number; }; };
    reply: Schemas["SavedResource"];
  };
  updateResourceSettings: {
    input: { body: { name?: string | null; description?: string | null; kind?: "openapi" | "graphql" | "mcp" | "platform" | null; status?: "Active" | "Inactive" | "Deleted" | null; baseUrl?: string | null | null; path?: string | null | null; spec?: string | null | null; operations?: string[] | null; prefix?: string | null | null; auth?: "none" | "exchange" | "client_credentials" | "user_oauth" | null | null; headers?: Record<string, string> | null; query?: Record<string, string> | null; audience?: string | null | null; issuer?: string | null | null; authorizationUrl?: string | null | null; tokenUrl?: string | null | null; clientId?: string | null | null; clientSecret?: string | null | null; clientAuth?: "client_secret_basic" | "client_secret_post" | null | null; scopes?: string[] | null; oauthParameters?: Record<string, string> | null; readOnly?: boolean | null; include?: string[] | null; exclude?: string[] | null; requiresDpop?: boolean | null; labels?: string[] | null; sync?: "review" | "auto" | null; timeoutSeconds?: number | null | null; command?: string | null | null; args?: string[] | null; env?: Record<string, string> | null; cwd?: string | null | null; version?: number; resourceId: string; }; };
    reply: Schemas["SavedResource"];
  };
  updateRole: {
    input: { id: string; body?: { name?: string | null; description?: string | null; permissions?: string[] | null; scopes?: string[] | null; version?: number; }; };
    reply: Schemas["SavedRole"];
  };
  updateTool: {
    input: { id: string; body?: { name?: string | null | null; description?: string | null | null; inputSchema?: Record<string, unknown> | null | null; scope?: string | null | null; method?: string | null | null; path?: string | null | null; selection?: string | null | null; status?: "Active" | "Inactive" | "Deleted" | null; version?: number; }; };
    reply: Schemas["Tool"];
  };
  updateToolSettings: {
    input: { body: { name?: string | null | null; description?: string | null | null; inputSchema?: Record<string, unknown> | null | null; scope?: string | null | null; method?: string | null | null; path?: string | null | null; selection?: string | null | null; status?: "Active" | "Inactive" | "Deleted" | null; version?: number; toolId: string; }; };
    reply: Schemas["Tool"];
  };
  updateToolset: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; mode?: "list" | "search" | null; version?: number; }; };
    reply: Schemas["SavedToolset"];
  };
  updateUser: {
    input: { id: string; body?: { roles?: string[] | null; disabled?: boolean | null; }; };
    reply: Schemas["User"];
  };
  withdrawConsent: {
    input: { id: string; };
    reply: undefined;
  };
  withdrawInvitation: {
    input: { id: string; };
    reply: undefined;
  };
  withdrawMyConsent: {
    input: { id: string; };
    reply: undefined;
  };
}

export const routes: Record<keyof Operations, { method: string; path: string; needs?: string; tenantIn?: "query" | "body" }> = {
  acceptPendingChanges: {"method":"POST","path":"/api/resources/{id}/pending-changes/accept","needs":"toolgate:import-mcp-tools"},
  approveRequest: {"method":"POST","path":"/api/approvals/{id}/approve"},
  changeMyPassword: {"method":"PUT","path":"/api/me/password"},
  confirmMyTotp: {"method":"POST","path":"/api/me/totp/confirm"},
  createAccessRule: {"method":"POST","path":"/api/access-rules","needs":"toolgate:manage-access-rules","tenantIn":"body"},
  createApprovalFlow: {"method":"POST","path":"/api/approval-flows","needs":"toolgate:manage-policies","tenantIn":"body"},
  createHook: {"method":"POST","path":"/api/hooks","needs":"toolgate:manage-hooks","tenantIn":"body"},
  createIdentityProvider: {"method":"POST","path":"/api/identity-providers","needs":"admin","tenantIn":"body"},
  createInvitation: {"method":"POST","path":"/api/invitations","needs":"toolgate:manage-users","tenantIn":"body"},
  createIssuer: {"method":"POST","path":"/api/issuers","needs":"admin","tenantIn":"body"},
  createMaskingRule: {"method":"POST","path":"/api/masking-rules","needs":"toolgate:manage-masking-rules","tenantIn":"body"},
  createMyToken: {"method":"POST","path":"/api/me/tokens"},
  createOauthClient: {"method":"POST","path":"/api/oauth-clients","needs":"admin","tenantIn":"body"},
  createPolicy: {"method":"POST","path":"/api/policies","needs":"toolgate:manage-policies","tenantIn":"body"},
  createRecoveryLink: {"method":"POST","path":"/api/users/{id}/recovery-link","needs":"toolgate:manage-users"},
  createResource: {"method":"POST","path":"/api/resources","needs":"toolgate:create-resource","tenantIn":"body"},
  createRole: {"method":"POST","path":"/api/roles","needs":"toolgate:manage-roles","tenantIn":"body"},
  createServiceAccount: {"method":"POST","path":"/api/service-accounts","needs":"toolgate:manage-users","tenantIn":"body"},
  createTenant: {"method":"POST","path":"/api/tenants","needs":"instance-admin"},
  createTool: {"method":"POST","path":"/api/tools","needs":"toolgate:manage-tools"},
  createToolset: {"method":"POST","path":"/api/toolsets","needs":"toolgate:manage-toolsets","tenantIn":"body"},
  createUserToken: {"method":"POST","path":"/api/users/{id}/tokens","needs":"toolgate:manage-users"},
  deleteAccessRule: {"method":"DELETE","path":"/api/access-rules/{id}","needs":"toolgate:manage-access-rules"},
  deleteApprovalFlow: {"method":"DELETE","path":"/api/approval-flows/{id}","needs":"toolgate:manage-policies"},
  deleteHook: {"method":"DELETE","path":"/api/hooks/{id}","needs":"toolgate:manage-hooks"},
  deleteIdentityProvider: {"method":"DELETE","path":"/api/identity-providers/{id}","needs":"admin"},
  deleteIssuer: {"method":"DELETE","path":"/api/issuers/{id}","needs":"admin"},
  deleteMaskingRule: {"method":"DELETE","path":"/api/masking-rules/{id}","needs":"toolgate:manage-masking-rules"},
  deleteOauthClient: {"method":"DELETE","path":"/api/oauth-clients/{id}","needs":"admin"},
  deleteOauthRegistration: {"method":"DELETE","path":"/api/oauth-registrations/{id}","needs":"instance-admin"},
  deletePolicy: {"method":"DELETE","path":"/api/policies/{id}","needs":"toolgate:manage-policies"},
  deleteResource: {"method":"DELETE","path":"/api/resources/{id}","needs":"toolgate:delete-resource"},
  deleteRole: {"method":"DELETE","path":"/api/roles/{id}","needs":"toolgate:manage-roles"},
  deleteTool: {"method":"DELETE","path":"/api/tools/{id}","needs":"toolgate:manage-tools"},
  deleteToolset: {"method":"DELETE","path":"/api/toolsets/{id}","needs":"toolgate:manage-toolsets"},
  deleteUser: {"method":"DELETE","path":"/api/users/{id}","needs":"toolgate:manage-users"},
  disconnectAccount: {"method":"DELETE","path":"/api/connections/{id}"},
  explainCall: {"method":"POST","path":"/api/explain","needs":"toolgate:manage-policies","tenantIn":"body"},
  getAccessRule: {"method":"GET","path":"/api/access-rules/{id}","needs":"toolgate:view-catalog"},
  getActivity: {"method":"GET","path":"/api/activities/{id}","needs":"toolgate:view-activities"},
  getApproval: {"method":"GET","path":"/api/approvals/{id}"},
  getApprovalFlow: {"method":"GET","path":"/api/approval-flows/{id}","needs":"toolgate:view-catalog"},
  getHook: {"method":"GET","path":"/api/hooks/{id}","needs":"toolgate:view-catalog"},
  getHookTypes: {"method":"GET","path":"/api/hook-types"},
  getIdentityProvider: {"method":"GET","path":"/api/identity-providers/{id}","needs":"toolgate:view-users"},
  getIssuer: {"method":"GET","path":"/api/issuers/{id}","needs":"toolgate:view-users"},
  getMaskingRule: {"method":"GET","path":"/api/masking-rules/{id}","needs":"toolgate:view-catalog"},
  getMe: {"method":"GET","path":"/api/me"},
  getOauthClient: {"method":"GET","path":"/api/oauth-clients/{id}","needs":"toolgate:view-users"},
  getOpenApiDocument: {"method":"GET","path":"/api/openapi.json"},
  getPendingChanges: {"method":"GET","path":"/api/resources/{id}/pending-changes","needs":"toolgate:view-catalog"},
  getPolicy: {"method":"GET","path":"/api/policies/{id}","needs":"toolgate:view-catalog"},
  getResource: {"method":"GET","path":"/api/resources/{id}","needs":"toolgate:view-catalog"},
  getResourceStatus: {"method":"GET","path":"/api/resources/{id}/status","needs":"toolgate:view-catalog"},
  getRole: {"method":"GET","path":"/api/roles/{id}","needs":"toolgate:view-users"},
  getTool: {"method":"GET","path":"/api/tools/{id}","needs":"toolgate:view-catalog"},
  getToolset: {"method":"GET","path":"/api/toolsets/{id}","needs":"toolgate:view-catalog"},
  getUser: {"method":"GET","path":"/api/users/{id}","needs":"toolgate:view-users"},
  importTools: {"method":"POST","path":"/api/resources/{id}/import-tools","needs":"toolgate:import-mcp-tools"},
  listAccessRules: {"method":"GET","path":"/api/access-rules","needs":"toolgate:view-catalog","tenantIn":"query"},
  listActivities: {"method":"GET","path":"/api/activities","needs":"toolgate:view-activities","tenantIn":"query"},
  listApprovalFlows: {"method":"GET","path":"/api/approval-flows","needs":"toolgate:view-catalog","tenantIn":"query"},
  listApprovals: {"method":"GET","path":"/api/approvals"},
  listBuiltInRoles: {"method":"GET","path":"/api/built-in-roles","needs":"toolgate:view-users"},
  listConnections: {"method":"GET","path":"/api/connections"},
  listConsents: {"method":"GET","path":"/api/consents","needs":"toolgate:view-users","tenantIn":"query"},
  listHooks: {"method":"GET","path":"/api/hooks","needs":"toolgate:view-catalog","tenantIn":"query"},
  listIdentityProviders: {"method":"GET","path":"/api/identity-providers","needs":"toolgate:view-users","tenantIn":"query"},
  listInvitations: {"method":"GET","path":"/api/invitations","needs":"toolgate:view-users","tenantIn":"query"},
  listIssuers: {"method":"GET","path":"/api/issuers","needs":"toolgate:view-users","tenantIn":"query"},
  listMaskingRules: {"method":"GET","path":"/api/masking-rules","needs":"toolgate:view-catalog","tenantIn":"query"},
  listMyConsents: {"method":"GET","path":"/api/me/consents"},
  listMyTokens: {"method":"GET","path":"/api/me/tokens"},
  listOauthClients: {"method":"GET","path":"/api/oauth-clients","needs":"toolgate:view-users","tenantIn":"query"},
  listOauthRegistrations: {"method":"GET","path":"/api/oauth-registrations","needs":"instance-admin"},
  listPolicies: {"method":"GET","path":"/api/policies","needs":"toolgate:view-catalog","tenantIn":"query"},
  listResources: {"method":"GET","path":"/api/resources","needs":"toolgate:view-catalog","tenantIn":"query"},
  listRoles: {"method":"GET","path":"/api/roles","needs":"toolgate:view-users","tenantIn":"query"},
  listSigningKeys: {"method":"GET","path":"/api/signing-keys","needs":"instance-admin"},
  listTenants: {"method":"GET","path":"/api/tenants","needs":"instance-admin"},
  listTools: {"method":"GET","path":"/api/tools","needs":"toolgate:view-catalog","tenantIn":"query"},
  listToolsets: {"method":"GET","path":"/api/toolsets","needs":"toolgate:view-catalog","tenantIn":"query"},
  listUnmatchedPatterns: {"method":"GET","path":"/api/unmatched-patterns","needs":"toolgate:view-catalog","tenantIn":"query"},
  listUserTokens: {"method":"GET","path":"/api/users/{id}/tokens","needs":"toolgate:view-users"},
  listUsers: {"method":"GET","path":"/api/users","needs":"toolgate:view-users","tenantIn":"query"},
  rejectRequest: {"method":"POST","path":"/api/approvals/{id}/reject"},
  removeMyTotp: {"method":"POST","path":"/api/me/totp/remove"},
  replayPolicy: {"method":"POST","path":"/api/policies/replay","needs":"toolgate:view-activities"},
  revokeMyToken: {"method":"DELETE","path":"/api/me/tokens/{id}"},
  revokeToken: {"method":"DELETE","path":"/api/tokens/{id}","needs":"toolgate:manage-users"},
  rotateSigningKey: {"method":"POST","path":"/api/signing-keys/rotate","needs":"instance-admin"},
  setDpopRequirement: {"method":"PUT","path":"/api/resources/dpop-requirement","needs":"toolgate:update-resource"},
  setSensitivityLabels: {"method":"PUT","path":"/api/resources/sensitivity-labels","needs":"toolgate:update-resource"},
  startMyTotp: {"method":"POST","path":"/api/me/totp"},
  testHook: {"method":"POST","path":"/api/hooks/test","needs":"toolgate:manage-hooks"},
  testMaskingRule: {"method":"POST","path":"/api/masking-rules/test","needs":"toolgate:manage-masking-rules"},
  updateAccessRule: {"method":"PUT","path":"/api/access-rules/{id}","needs":"toolgate:manage-access-rules"},
  updateApprovalFlow: {"method":"PUT","path":"/api/approval-flows/{id}","needs":"toolgate:manage-policies"},
  updateHook: {"method":"PUT","path":"/api/hooks/{id}","needs":"toolgate:manage-hooks"},
  updateIdentityProvider: {"method":"PUT","path":"/api/identity-providers/{id}","needs":"admin"},
  updateIssuer: {"method":"PUT","path":"/api/issuers/{id}","needs":"admin"},
  updateMaskingRule: {"method":"PUT","path":"/api/masking-rules/{id}","needs":"toolgate:manage-masking-rules"},
  updateOauthClient: {"method":"PUT","path":"/api/oauth-clients/{id}","needs":"admin"},
  updatePolicy: {"method":"PUT","path":"/api/policies/{id}","needs":"toolgate:manage-policies"},
  updateResource: {"method":"PUT","path":"/api/resources/{id}","needs":"toolgate:update-resource"},
  updateResourceSettings: {"method":"PUT","path":"/api/resources","needs":"toolgate:update-resource"},
  updateRole: {"method":"PUT","path":"/api/roles/{id}","needs":"toolgate:manage-roles"},
  updateTool: {"method":"PUT","path":"/api/tools/{id}","needs":"toolgate:manage-tools"},
  updateToolSettings: {"method":"PUT","path":"/api/tools","needs":"toolgate:manage-tools"},
  updateToolset: {"method":"PUT","path":"/api/toolsets/{id}","needs":"toolgate:manage-toolsets"},
  updateUser: {"method":"PUT","path":"/api/users/{id}","needs":"toolgate:manage-users"},
  withdrawConsent: {"method":"DELETE","path":"/api/consents/{id}","needs":"toolgate:manage-users"},
  withdrawInvitation: {"method":"DELETE","path":"/api/invitations/{id}","needs":"toolgate:manage-users"},
  withdrawMyConsent: {"method":"DELETE","path":"/api/me/consents/{id}"},
};
