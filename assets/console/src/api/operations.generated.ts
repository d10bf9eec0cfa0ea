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
    /** The run that made the call, or that it is about. */ runId?: string | null;
    step?: string | null;
    /** The chat whose assistant made the call. */ conversationId?: string | null;
    agent?: string | null;
    /** The caller's roles at the time of a call. */ roles?: string[];
    /** The id of the tool that was called, or of what was changed. */ targetId?: string | null;
    /** The name of what was changed or deleted. */ targetName?: string | null;
    /** The OpenTelemetry trace that the call is part of. */ traceId?: string | null;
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
  "AgentKind": "Standard" | "Orchestrator";
  "Approval": {
    id: string;
    kind: Schemas["ApprovalKind"];
    state: Schemas["ApprovalState"];
    /** Its page. */ url: string;
    requester: string;
    client: string | null;
    tool: string;
    arguments: Record<string, unknown>;
    run: Schemas["RunRef"] | null;
    question: string | null;
    /** Answers that the model suggests. */ choices: string[];
    answer: string | null;
    /** Who confirmed or answered it. */ decidedBy: string | null;
    /** Send it back with an approval, and that is refused if the arguments have changed since. */ revision: number;
    editedBy: string | null;
    /** Every one of them must approve. */ flows: Schemas["FlowStanding"][];
    rejectedBy: string | null;
    comment: string | null;
    /** Whether it waits for the one who reads this. */ canDecide: boolean;
    createdAt: string;
    /** While it is pending: when it, or the first of its flows, runs out of time. */ expiresAt: string | null;
  };
  "ApprovalKind": "call" | "confirmation" | "question";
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
  "AssistantTool": {
    /** A tool's name, with `*` wildcards. */ tool: string;
    confirmation: Schemas["Confirmation"];
  };
  "Auth": "none" | "exchange" | "client_credentials" | "user_oauth";
  "CallPeriod": {
    start: string;
    calls: number;
    /** How many calls had each outcome. */ outcomes: Record<string, number>;
    /** Of the calls that were forwarded, to within 3%. */ medianMicros: number | null;
    p95Micros: number | null;
  };
  "CallState": "running" | "waiting" | "done" | "failed" | "rejected";
  "Candidate": {
    /** What it is called as a tool. */ name: string;
    /** What its resource calls it. */ sourceName: string;
    /** The start of its description. */ summary: string;
    /** For a GraphQL tool, GET for a query and POST for a mutation. */ method: string | null;
    path: string | null;
    readOnly: boolean;
    /** The resource's `include`, `exclude` and `readOnly` let it be a tool. */ selected: boolean;
    /** It is selected only where `include` gives its exact name. */ optIn: boolean;
  };
  "CandidateList": {
    items: Schemas["Candidate"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Category": "pii" | "phi" | "pci" | "gdpr" | "ccpa" | "coppa" | "secrets";
  "ChangedTools": {
    /** The names of those that did not already have the status. */ changed: string[];
  };
  "ChatAssistant": {
    id: string;
    name: string;
    description: string;
    starters: string[];
    /** Why it cannot answer, if so. */ unavailable: string | null;
  };
  "ChatAssistantList": {
    items: Schemas["ChatAssistant"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ClaimNames": {
    /** The user's name in Activities. */ name: string;
    roles: string;
    permissions: string;
    scope: string;
    /** Read only if the issuer is shared by all tenants. */ tenant: string;
  };
  "ClientAuth": "client_secret_basic" | "client_secret_post";
  "Confirmation": "Auto" | "RequiresConfirmation";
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
  "Conversation": {
    id: string;
    /** Empty until its first message. */ title: string;
    /** The name of its assistant. */ assistant: string;
    assistantId: string;
    createdAt: string;
    /** When its last turn started. */ updatedAt: string;
  };
  "ConversationList": {
    items: Schemas["Conversation"][];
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
  "Dependent": {
    /** Such as `access rule` or `user`. */ kind: string;
    id: string;
    tenant: string;
    name: string;
    /** How it depends on it, as a sentence. */ reason: string;
  };
  "DependentList": {
    items: Schemas["Dependent"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Detector": {
    name: string;
    title: string;
    /** Naming one of these in `detect` chooses it too. */ categories: Schemas["Category"][];
  };
  "DetectorList": {
    items: Schemas["Detector"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Dialect": "gemini" | "openai" | "generic";
  "Edits": {
    name?: string | null;
    description?: string | null;
    inputSchema?: Schemas["InputSchema"] | null;
    /** OAuth scopes, separated by spaces. Empty for none. */ scope?: string | null;
    /** For a REST tool. */ method?: string | null;
    /** For a REST tool, such as `/receipts/{id}`. */ path?: string | null;
    /** For a GraphQL tool, such as `{ id name }`. */ selection?: string | null;
    /** Whether a run may send a call again when it cannot tell what became of it. By default only a read is. */ safeToRepeat?: boolean | null;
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
  "Finding": {
    severity: Schemas["Severity"];
    /** The name of the step that it is in. */ step: string | null;
    /** A path from the workflow, such as `steps[1].tools[0].args.month`. */ field: string;
    message: string;
  };
  "Firing": {
    dueAt: string;
    runId: string | null;
    /** Why no run started. */ problem: string | null;
  };
  "FlowStanding": {
    name: string;
    /** Those that ask for this flow. */ policies: Schemas["AskingPolicy"][];
    steps: Schemas["StepStanding"][];
    onTimeout: Schemas["OnTimeout"];
    /** Its time ran out, which this flow takes for a yes. */ approvedByTimeout: boolean;
  };
  "FoundTools": {
    items: Schemas["ToolSummary"][];
    /** Present if there are more. */ nextCursor?: string | null;
    /** On all pages. */ total: number;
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
  "ImportProgress": {
    stage: "reading";
  } | {
    stage: "saving";
    tools: number;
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
  "InputType": "string" | "number" | "boolean" | "json";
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
  "Keep": {
    days: number;
    megabytes: number;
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
  "MatchedTools": {
    total: number;
    /** The first 25, by name. */ sample: Schemas["Tool"][];
    /** The patterns that match nothing. */ unmatched: string[];
  };
  "McpExposure": {
    /** A lower-case letter, then lower-case letters, digits and `_`. Unique within the tenant. */ toolName: string;
    /** What agents read to decide when to call it. */ description: string;
    /** What a call may give. Any other input is refused. */ inputs: Schemas["WorkflowInput"][];
  };
  "Me": {
    id: string;
    name: string;
    tenant: string;
    roles: string[];
    permissions: string[];
    /** An admin holds every scope, whether or not it is listed. */ scopes: string[];
  };
  "Missed": "skip" | "run_once";
  "ModelKind": "chat" | "embedding";
  "ModelTrial": {
    /** Why it did not answer. Null if it did. */ error: string | null;
    milliseconds: number;
    /** What a chat model said. */ text: string | null;
    /** Whether a chat model called the tool that it was asked to. */ callsTools: boolean | null;
    /** The length of an embedding model's vectors. */ dimensions: number | null;
  };
  "OnError": "deny" | "allow";
  "OnTimeout": "reject" | "approve";
  "OneOrMany": string | string[];
  "Outcome": "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown";
  "Overview": {
    range: Schemas["OverviewRange"];
    total: Schemas["CallPeriod"];
    /** Oldest first. The last is still going on. */ periods: Schemas["CallPeriod"][];
    /** Of the calls whose outcome is `denied`, those that a hook refused. */ deniedByHooks: number;
    /** The calls in whose reply something was masked. */ masked: number;
    tools: Schemas["RankedName"][];
    users: Schemas["RankedName"][];
    clients: Schemas["RankedName"][];
  };
  "OverviewRange": "hour" | "day" | "week" | "month";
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
  "PolicyCheck": {
    warnings: string[];
  };
  "PolicyMode": "enforce" | "record";
  "Preview": {
    tools: Schemas["Candidate"][];
    /** Operations that cannot be called. */ skipped: Schemas["Skipped"][];
    /** Parts of the description that were left out or loosened. */ warnings: string[];
  };
  "Problem": {
    /** Always `about:blank`: the status says what kind of problem it is. */ type: string;
    title: string;
    status: number;
    detail: string;
    /** The field of the request that is wrong. */ field?: string | null;
    /** For a workflow that cannot be published: each error and warning. */ problems?: Schemas["Finding"][];
  };
  "Provider": "anthropic" | "openai";
  "ProviderClaims": {
    /** What `roleMap` reads, such as `groups`. */ roles: string;
    /** Read only if the provider is shared by all tenants. */ tenant: string;
  };
  "PublishedWorkflow": {
    workflowId: string;
    number: number;
    /** What changed, in the publisher's words. */ note: string;
    /** A user's name, or null for the config file. */ publishedBy: string | null;
    publishedAt: string;
    workflow: Schemas["Workflow"];
    warnings: Schemas["Finding"][];
  };
  "RankedName": {
    name: string;
    calls: number;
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
    /** The start of their JSON. */ arguments: string;
    /** How it ended. */ outcome: Schemas["Outcome"];
    reason: string;
  };
  "ResourceHealth": {
    resourceId: string;
    name: string;
    toolCount: number;
    activeToolCount: number;
    importedAt: string | null;
    /** Set while an import is under way. */ importing: Schemas["ImportProgress"] | null;
    hasPendingChanges: boolean;
    /** Why the latest look at its tools failed. */ problem: string | null;
  };
  "ResourceHealthList": {
    items: Schemas["ResourceHealth"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ResourceStatus": {
    resourceId: string;
    name: string;
    toolCount: number;
    activeToolCount: number;
    importedAt: string | null;
    /** Set while an import is under way. */ importing: Schemas["ImportProgress"] | null;
    hasPendingChanges: boolean;
    /** Why the latest look at its tools failed. */ problem: string | null;
    /** The names of the headers that are stored for it. */ headerNames: string[];
    /** The names of the query parameters that are stored for it. */ queryNames: string[];
    hasClientSecret: boolean;
    /** The `aud` of the tokens that Toolgate issues for it, if it does. */ audience: string | null;
    /** Operations that cannot be called. */ skipped: Schemas["Skipped"][];
    /** Parts of the description that were left out or loosened. */ warnings: string[];
  };
  "RetentionStatus": {
    activities: Schemas["Keep"];
    /** Runs that have ended, with their stored results. */ runs: Schemas["Keep"];
    /** Conversations, with their turns. Their days count from their last message. */ chats: Schemas["Keep"];
    /** What every tenant's Activities take up. */ activityBytes: number;
    /** When the oldest one that is kept began. */ oldestActivity: string | null;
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
  "Run": {
    id: string;
    tenant: string;
    /** For a turn of a chat, the id of its conversation. */ workflowId: string;
    /** Its name in this version. */ workflow: string;
    version: number;
    /** Set if the run is a turn of a chat. */ conversationId: string | null;
    userId: string;
    user: string;
    agent: string;
    /** The OAuth client that started it, or else what the client called itself. */ client: string | null;
    via: Schemas["Via"];
    parentId: string | null;
    /** How many runs are above it. */ depth: number;
    state: Schemas["RunState"];
    /** One more with each change. */ revision: number;
    waits: Schemas["RunWait"][];
    failureReason: string | null;
    /** Those of its output once it has completed, and until then those of all its data. */ labels: string[];
    createdAt: string;
    startedAt: string | null;
    /** When it ended, in whatever way. */ completedAt: string | null;
  };
  "RunDetail": {
    id: string;
    tenant: string;
    /** For a turn of a chat, the id of its conversation. */ workflowId: string;
    /** Its name in this version. */ workflow: string;
    version: number;
    /** Set if the run is a turn of a chat. */ conversationId: string | null;
    userId: string;
    user: string;
    agent: string;
    /** The OAuth client that started it, or else what the client called itself. */ client: string | null;
    via: Schemas["Via"];
    parentId: string | null;
    /** How many runs are above it. */ depth: number;
    state: Schemas["RunState"];
    /** One more with each change. */ revision: number;
    waits: Schemas["RunWait"][];
    failureReason: string | null;
    /** Those of its output once it has completed, and until then those of all its data. */ labels: string[];
    createdAt: string;
    startedAt: string | null;
    /** When it ended, in whatever way. */ completedAt: string | null;
    inputs: Record<string, unknown>;
    /** Once it has completed. */ output: unknown;
    /** Of models, without its child runs. */ usage: Schemas["Usage"];
  };
  "RunEvent": {
    type: "run";
    run: Schemas["Run"];
  } | {
    type: "entry";
    entry: Schemas["TimelineItem"];
  } | {
    type: "live";
    step: string;
    data: unknown;
  };
  "RunList": {
    items: Schemas["Run"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "RunRef": {
    id: string;
    /** The name of its workflow or assistant. */ title: string;
    step: string;
    /** Set if the run is a turn of a chat, which is private to its user. */ conversationId: string | null;
  };
  "RunState": "Queued" | "WaitingForConfirmation" | "WaitingForClarification" | "WaitingForOperator" | "Completed" | "Failed" | "Cancelled" | "Running";
  "RunWait": {
    /** With the index of its item, if it has one: `pay[2]`. */ step: string;
    reason: Schemas["WaitReason"];
    message: string;
    /** Of the approval request or the child run. For an operator, the key of the call. */ id: string | null;
    /** Where a person can act on it. */ url: string | null;
    /** When the step tries again by itself. */ until: string | null;
  };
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
  "SavedAgent": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["AgentKind"];
    /** The OAuth scopes that it may use. A tool with a scope needs it from both the agent and the user. */ scopes: string[];
    /** What its model is told before every step and chat. */ instructions: string;
    /** The name of the model for steps that name none. */ model: string | null;
    skills: Schemas["SkillUse"][];
    /** For an orchestrator: the exposed workflows that it may run, by their own names or their tools', with `*` wildcards. Empty means all. */ workflows: string[];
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
  "SavedAssistant": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** The name of the agent whose model, scopes, instructions and skills it has. */ agent: string;
    /** Besides the agent's. */ instructions: string;
    /** The first that matches a tool counts. */ tools: Schemas["AssistantTool"][];
    /** Besides the agent's. */ skills: Schemas["SkillUse"][];
    /** Messages to suggest in an empty conversation. */ starters: string[];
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
  "SavedModel": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["ModelKind"];
    provider: Schemas["Provider"];
    /** Such as `http://127.0.0.1:11434/v1`. The default is the provider's own. */ baseUrl: string | null;
    /** What the server calls it. */ model: string;
    /** The sensitivity labels of the data that it may see, or `*` for all. */ allowedLabels: string[];
    /** Whether to use it where no model of its kind is named, if there are several. */ default: boolean;
    /** The name of the model to ask when this one fails. */ fallback: string | null;
    /** In tokens, input and output together. */ contextWindow: number;
    /** For one reply. The default is 8192, or a quarter of the window if that is less. */ maxOutputTokens: number | null;
    /** Per million tokens. */ inputPrice: number;
    /** Per million tokens read from the provider's cache. The default is the input price. */ cachedInputPrice: number | null;
    /** Per million tokens. */ outputPrice: number;
    /** How long the server may be silent. */ timeoutSeconds: number;
    maxRetries: number;
    /** Which kind of OpenAI-compatible server it is. The default follows from the base URL. */ dialect: Schemas["Dialect"] | null;
    /** Runs a tool call that the server left in the reply's text. */ callsInText: boolean;
    /** More fields for each request's body, such as `temperature`. */ options: Record<string, unknown>;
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
  "SavedSchedule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** The workflow's name. */ workflow: string;
    /** Minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. */ cron: string;
    /** Such as `Europe/Berlin`. */ timeZone: string;
    /** The name of the user or service account whose rights the runs have. */ runAs: string;
    inputs: Record<string, unknown>;
    /** What becomes of times that passed while the server was down. */ missed: Schemas["Missed"];
    enabled: boolean;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SavedSkill": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** What it is for and when to use it. A model decides by this whether to load it. */ description: string;
    /** Markdown: the body of `SKILL.md`. */ instructions: string;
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
  "SavedUsageLimit": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    per: Schemas["UsagePeriod"];
    /** Who gets an allowance of their own. */ each: Schemas["UsageHolder"];
    /** Input and output together. */ maxTokens: number | null;
    /** In the currency of the models' prices. */ maxCost: number | null;
    /** Counts only requests to the models of these names. */ models: string[];
    /** Counts only what the users of these names use. */ users: string[];
    /** Counts only what the agents of these names use. */ agents: string[];
    /** Counts only the runs of the workflows of these names. */ workflows: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** What may not work as it was meant, such as a pattern that matches nothing. */ warnings?: string[];
  };
  "SchedulePreview": {
    inWords: string;
    next: string[];
  };
  "ScheduleStatus": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** The workflow's name. */ workflow: string;
    /** Minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. */ cron: string;
    /** Such as `Europe/Berlin`. */ timeZone: string;
    /** The name of the user or service account whose rights the runs have. */ runAs: string;
    inputs: Record<string, unknown>;
    /** What becomes of times that passed while the server was down. */ missed: Schemas["Missed"];
    enabled: boolean;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    /** Its cron expression in English. */ inWords: string;
    /** Null while it is paused. */ nextAt: string | null;
    last: Schemas["Firing"] | null;
  };
  "ScheduleStatusList": {
    items: Schemas["ScheduleStatus"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Severity": "error" | "warning";
  "SigningKey": {
    /** The `kid` of the tokens that it signed. */ id: string;
    createdAt: string;
    /** When it leaves the JWKS. The key that signs now has none. */ expiresAt: string | null;
  };
  "SigningKeyList": {
    items: Schemas["SigningKey"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "SkillMode": "always" | "on_demand";
  "SkillUse": {
    /** Its name. */ skill: string;
    mode: Schemas["SkillMode"];
  };
  "Skipped": {
    operation: string;
    reason: string;
  };
  "Stage": "access" | "validation" | "policy" | "approval" | "hook" | "masking";
  "Standing": {
    limitId: string;
    /** The ten who have used the most of their allowance in this day or month. */ holders: Schemas["UsageGroup"][];
  };
  "StandingList": {
    items: Schemas["Standing"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "Status": "Active" | "Inactive" | "Deleted";
  "Step": {
    /** Later steps read its output as `steps.<name>`. */ name: string;
    description: string;
    kind: Schemas["StepKind"];
    /** The steps that it waits for. Without this it waits for the one before it; with `[]`, for none. */ needs: string[] | null;
    /** CEL. If it is false, the step is skipped and its output is null. */ when: string | null;
    /** CEL for a list. The step runs once for each `item`, and its output is the list of their outputs. */ forEach: string | null;
    /** A longer `forEach` list fails the step before any item starts. */ maxItems: number;
    /** How many items of `forEach` run at once. */ concurrency: number;
    /** In place of the workflow's. */ retries: number | null;
    /** In place of the workflow's. */ backoffMs: number | null;
    /** For one attempt. */ timeoutSeconds: number | null;
    /** What a deterministic step calls, in order, or what a model may call. */ tools: Schemas["StepTool"][];
    /** For a script step: JavaScript that sets `exports.onEvent`. */ script: string;
    /** For a model step: text with `{{ }}` placeholders. */ prompt: string;
    /** For a model step: a model's name, in place of the agent's. */ model: string | null;
    /** For a model step: a JSON Schema that its output must fit. */ outputSchema: unknown;
    /** For a model step: how often the model may be asked. */ maxTurns: number;
    /** For a model step: whether the model may ask a person a question. */ allowClarification: boolean;
    /** For a model step: skills besides the agent's. */ skills: Schemas["SkillUse"][];
    /** For a model step: the approval flow whose channels hear of its confirmations and questions. */ notify: string | null;
  };
  "StepKind": "deterministic" | "script" | "model";
  "StepStanding": {
    roles: string[];
    users: string[];
    minApprovals: number;
    approvedBy: string[];
    /** It is this step's turn. */ open: boolean;
  };
  "StepTool": {
    /** Its name, as `tools/list` has it. */ tool: string;
    confirmation: Schemas["Confirmation"];
    /** On a deterministic step: the call's arguments, whose text may hold `{{ }}` placeholders. */ args: Record<string, unknown> | string;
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
  "StoredAgent": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["AgentKind"];
    /** The OAuth scopes that it may use. A tool with a scope needs it from both the agent and the user. */ scopes: string[];
    /** What its model is told before every step and chat. */ instructions: string;
    /** The name of the model for steps that name none. */ model: string | null;
    skills: Schemas["SkillUse"][];
    /** For an orchestrator: the exposed workflows that it may run, by their own names or their tools', with `*` wildcards. Empty means all. */ workflows: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredAgentList": {
    items: Schemas["StoredAgent"][];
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
  "StoredAssistant": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    /** The name of the agent whose model, scopes, instructions and skills it has. */ agent: string;
    /** Besides the agent's. */ instructions: string;
    /** The first that matches a tool counts. */ tools: Schemas["AssistantTool"][];
    /** Besides the agent's. */ skills: Schemas["SkillUse"][];
    /** Messages to suggest in an empty conversation. */ starters: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredAssistantList": {
    items: Schemas["StoredAssistant"][];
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
  "StoredModel": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    kind: Schemas["ModelKind"];
    provider: Schemas["Provider"];
    /** Such as `http://127.0.0.1:11434/v1`. The default is the provider's own. */ baseUrl: string | null;
    /** What the server calls it. */ model: string;
    /** The sensitivity labels of the data that it may see, or `*` for all. */ allowedLabels: string[];
    /** Whether to use it where no model of its kind is named, if there are several. */ default: boolean;
    /** The name of the model to ask when this one fails. */ fallback: string | null;
    /** In tokens, input and output together. */ contextWindow: number;
    /** For one reply. The default is 8192, or a quarter of the window if that is less. */ maxOutputTokens: number | null;
    /** Per million tokens. */ inputPrice: number;
    /** Per million tokens read from the provider's cache. The default is the input price. */ cachedInputPrice: number | null;
    /** Per million tokens. */ outputPrice: number;
    /** How long the server may be silent. */ timeoutSeconds: number;
    maxRetries: number;
    /** Which kind of OpenAI-compatible server it is. The default follows from the base URL. */ dialect: Schemas["Dialect"] | null;
    /** Runs a tool call that the server left in the reply's text. */ callsInText: boolean;
    /** More fields for each request's body, such as `temperature`. */ options: Record<string, unknown>;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredModelList": {
    items: Schemas["StoredModel"][];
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
  "StoredSchedule": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** The workflow's name. */ workflow: string;
    /** Minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. */ cron: string;
    /** Such as `Europe/Berlin`. */ timeZone: string;
    /** The name of the user or service account whose rights the runs have. */ runAs: string;
    inputs: Record<string, unknown>;
    /** What becomes of times that passed while the server was down. */ missed: Schemas["Missed"];
    enabled: boolean;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredScheduleList": {
    items: Schemas["StoredSchedule"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "StoredSkill": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    /** What it is for and when to use it. A model decides by this whether to load it. */ description: string;
    /** Markdown: the body of `SKILL.md`. */ instructions: string;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredSkillList": {
    items: Schemas["StoredSkill"][];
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
  "StoredUsageLimit": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    per: Schemas["UsagePeriod"];
    /** Who gets an allowance of their own. */ each: Schemas["UsageHolder"];
    /** Input and output together. */ maxTokens: number | null;
    /** In the currency of the models' prices. */ maxCost: number | null;
    /** Counts only requests to the models of these names. */ models: string[];
    /** Counts only what the users of these names use. */ users: string[];
    /** Counts only what the agents of these names use. */ agents: string[];
    /** Counts only the runs of the workflows of these names. */ workflows: string[];
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
  };
  "StoredUsageLimitList": {
    items: Schemas["StoredUsageLimit"][];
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
  "TimelineItem": {
    /** Such as `pay` for a step, `pay[2]` for one of its items, and `pay[2]/0` for that item's first call. */ key: string;
    kind: Schemas["TimelineKind"];
    step: string;
    item?: number | null;
    /** The tool of a call, what an effect is, or the kind of a step. */ name: string;
    /** How often a person had retried the run or resolved a call by then. */ round: number;
    /** From 1, in each round. */ attempt: number;
    state: Schemas["TimelineState"];
    /** A call's arguments, or a step's item. */ input?: unknown;
    output?: unknown;
    /** The key of the call whose result is this step's output. */ outputOf?: string | null;
    /** Why it failed, what it waits for, or which arguments an approver changed. */ message?: string | null;
    /** For a call, as a tool error has it. */ failure?: Record<string, unknown> | null;
    /** The call failed in a way that allows its step to retry it. */ retryable?: boolean;
    /** When the step's next attempt is due. */ retryAt?: string | null;
    approvalId?: string | null;
    /** The operator who said what to do about its unknown outcome. */ resolvedBy?: string | null;
    /** What a script wrote with `console.log`. */ logs?: string[];
    labels?: string[];
    startedAt: string;
    endedAt?: string | null;
    /** The size of an input or output that is left out. Ask for the timeline with this `key` to get it. */ omittedBytes?: number | null;
  };
  "TimelineItemList": {
    items: Schemas["TimelineItem"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "TimelineKind": "call" | "step" | "effect";
  "TimelineState": "running" | "waiting" | "done" | "failed" | "sent" | "skipped" | "unknown" | "stopped";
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
    /** Whether a run may send a call again when it cannot tell what became of it. */ safeToRepeat: boolean;
    /** It is known, or its MCP server says, that it changes nothing. */ readOnly: boolean;
    /** What people have changed. */ edits: Schemas["Edits"];
    version: number;
    createdAt: string;
    updatedAt: string;
  };
  "ToolAccess": {
    tool: Schemas["ToolSummary"];
    decision: Schemas["Decision"];
  };
  "ToolCaller": {
    user: Schemas["User"];
    decision: Schemas["Decision"];
  };
  "ToolCallerList": {
    items: Schemas["ToolCaller"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ToolDiff": {
    tool: string;
    fields: Schemas["FieldChange"][];
  };
  "ToolList": {
    items: Schemas["Tool"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "ToolSummary": {
    id: string;
    name: string;
    /** Empty for a workflow's tool. */ resourceId: string;
    resource: string;
    status: Schemas["Status"];
    /** What its resource calls it. */ sourceName: string;
    /** The start of its description. */ summary: string;
    /** For a GraphQL tool, GET for a query and POST for a mutation. */ method: string | null;
    path: string | null;
    readOnly: boolean;
  };
  "ToolTrial": {
    outcome: Schemas["Outcome"];
    decisions: Schemas["Decision"][];
    /** What a client would get: the API's reply, an MCP result, or the JSON of an error. */ reply: string;
    durationMicros: number;
    /** Null if the call was not forwarded. */ upstreamMicros: number | null;
  };
  "ToolsetMode": "list" | "search";
  "Turn": {
    id: string;
    message: string;
    state: Schemas["RunState"];
    waits: Schemas["RunWait"][];
    failureReason: string | null;
    createdAt: string;
    parts: Schemas["TurnPart"][];
  };
  "TurnEvent": {
    type: "turn";
    turn: Schemas["Turn"];
  } | {
    type: "text";
    text: string;
  };
  "TurnList": {
    items: Schemas["Turn"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "TurnPart": {
    type: "text";
    text: string;
  } | {
    type: "call";
    id: string;
    tool: string;
    arguments: Record<string, unknown>;
    state: Schemas["CallState"];
    /** As the model read it. */ result: string | null;
    /** The request in `/api/approvals` that it waits for. */ approvalId: string | null;
  };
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
  "Usage": {
    requests: number;
    inputTokens: number;
    outputTokens: number;
    /** In the currency of the models' prices. */ cost: number;
  };
  "UsageGroup": {
    /** A day, a name or a run's id. Empty for what had no agent or workflow. */ key: string;
    requests: number;
    inputTokens: number;
    outputTokens: number;
    /** In the currency of the models' prices. */ cost: number;
  };
  "UsageHolder": "tenant" | "user" | "agent" | "workflow" | "model";
  "UsagePeriod": "month" | "run" | "day";
  "UsageReport": {
    total: Schemas["Usage"];
    /** The 1,000 costliest, in that order. */ items: Schemas["UsageGroup"][];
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
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
  };
  "UserKind": "person" | "service";
  "UserList": {
    items: Schemas["User"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "UserToolAccess": {
    items: Schemas["ToolAccess"][];
    /** Present if there are more. */ nextCursor?: string | null;
    /** On all pages, whatever `allowed` says. */ allowedCount: number;
    refusedCount: number;
  };
  "Verdict": "allow" | "deny" | "rate_limited" | "step_up" | "needs_approval" | "masked" | "noted";
  "Via": "mcp" | "api" | "chat" | "cli" | "config" | "schedule" | "browser" | "oauth" | "system";
  "WaitReason": "clarification" | "step_up" | "child" | "rate_limit" | "retry" | "operator" | "approval";
  "Workflow": {
    name: string;
    description: string;
    inputs: Schemas["WorkflowInput"][];
    /** The name of the agent for runs that name none, as those from MCP. */ defaultAgent: string | null;
    /** How often a step that fails is tried again. */ retries: number;
    /** The wait before the first retry. Each further one waits twice as long, up to an hour. */ backoffMs: number;
    /** For a whole run, not counting the time that it waits for people. */ timeoutSeconds: number | null;
    /** How many of its runs may go at once. The rest stay queued. */ concurrency: number | null;
    /** The last one's output is the run's. */ steps: Schemas["Step"][];
    /** The API changes it at `/api/workflows/{id}/mcp-exposure`. */ expose: Schemas["McpExposure"] | null;
    /** The name of the user who made it. */ createdBy: string | null;
  };
  "WorkflowCheck": {
    /** Errors, and then warnings. */ problems: Schemas["Finding"][];
  };
  "WorkflowDraft": {
    id: string;
    /** `*` if every tenant shares it. */ tenant: string;
    name: string;
    description: string;
    inputs: Schemas["WorkflowInput"][];
    /** The name of the agent for runs that name none, as those from MCP. */ defaultAgent: string | null;
    /** How often a step that fails is tried again. */ retries: number;
    /** The wait before the first retry. Each further one waits twice as long, up to an hour. */ backoffMs: number;
    /** For a whole run, not counting the time that it waits for people. */ timeoutSeconds: number | null;
    /** How many of its runs may go at once. The rest stay queued. */ concurrency: number | null;
    /** The last one's output is the run's. */ steps: Schemas["Step"][];
    /** The API changes it at `/api/workflows/{id}/mcp-exposure`. */ expose: Schemas["McpExposure"] | null;
    /** The name of the user who made it. */ createdBy: string | null;
    /** The config file owns it, so the API cannot change it. */ declared: boolean;
    /** Send it back with a change, and the change is refused if someone else got there first. */ version: number;
    createdAt: string;
    updatedAt: string;
    status: Schemas["WorkflowStatus"];
    /** The number of the version that new runs use. */ publishedVersion: number | null;
    /** The draft differs from that version. */ hasUnpublishedChanges: boolean;
  };
  "WorkflowInput": {
    name: string;
    description: string;
    required: boolean;
    /** What it is read as, also if it comes as text. Without a type it stays as it was given. */ type?: Schemas["InputType"] | null;
    /** For a run that is not given it. */ default?: unknown;
  };
  "WorkflowStatus": "Draft" | "Published";
  "WorkflowSummary": {
    id: string;
    tenant: string;
    name: string;
    description: string;
    status: Schemas["WorkflowStatus"];
    /** The number of the version that new runs use. */ publishedVersion: number | null;
    /** The draft differs from that version. */ hasUnpublishedChanges: boolean;
    /** What a run takes. */ inputs: Schemas["WorkflowInput"][];
    defaultAgent: string | null;
    stepKinds: Schemas["StepKind"][];
    /** Its MCP tool's name without `run_`, if it is exposed. */ toolName: string | null;
    declared: boolean;
    updatedAt: string;
  };
  "WorkflowSummaryList": {
    items: Schemas["WorkflowSummary"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
  "WorkflowVersion": {
    workflowId: string;
    number: number;
    /** What changed, in the publisher's words. */ note: string;
    /** A user's name, or null for the config file. */ publishedBy: string | null;
    publishedAt: string;
    workflow: Schemas["Workflow"];
  };
  "WorkflowVersionList": {
    items: Schemas["WorkflowVersion"][];
    /** Present if there are more. */ nextCursor?: string | null;
  };
}

export interface Operations {
  acceptPendingChanges: {
    input: { id: string; body: { digest: string; }; };
    reply: Schemas["ImportReport"];
  };
  addStepTool: {
    input: { body: { workflowId: string; step: string; tool: string; confirmation?: "Auto" | "RequiresConfirmation" | null; args?: Record<string, unknown> | string | null; position?: number | null; occurrence?: number | null; }; };
    reply: Schemas["WorkflowDraft"];
  };
  answerRequest: {
    input: { id: string; body: { answer: string; }; };
    reply: Schemas["Approval"];
  };
  approveRequest: {
    input: { id: string; body?: { arguments?: Record<string, unknown> | null; revision?: number | null; }; };
    reply: Schemas["Approval"];
  };
  cancelRun: {
    input: { id: string; };
    reply: Schemas["Run"];
  };
  cancelTurn: {
    input: { id: string; };
    reply: Schemas["Turn"];
  };
  changeMyPassword: {
    input: { body: { currentPassword: string; password: string; }; };
    reply: undefined;
  };
  checkPolicy: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; action: "deny" | "rate_limit" | "step_up" | "approval"; mode?: "enforce" | "record"; message?: string | null; flow?: string | null; limit?: number | null; periodSeconds?: number | null; per?: "user" | "tenant" | "client" | "tool" | null; maxAgeSeconds?: number | null; acr?: string | null; tenant?: string; }; };
    reply: Schemas["PolicyCheck"];
  };
  checkResource: {
    input: { id: string; };
    reply: Schemas["ResourceStatus"];
  };
  checkWorkflow: {
    input: { body: { name: string; description?: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; defaultAgent?: string | null; retries?: number; backoffMs?: number; timeoutSeconds?: number | null; concurrency?: number | null; steps?: ({ name: string; description?: string; kind?: "deterministic" | "script" | "model"; needs?: string[] | null; when?: string | null; forEach?: string | null; maxItems?: number; concurrency?: number; retries?: number | null; backoffMs?: number | null; timeoutSeconds?: number | null; tools?: ({ tool: string; confirmation?: "Auto" | "RequiresConfirmation"; args?: Record<string, unknown> | string; })[]; script?: string; prompt?: string; model?: string | null; outputSchema?: unknown; maxTurns?: number; allowClarification?: boolean; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[]; notify?: string | null; })[]; expose?: { toolName: string; description: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; } | null; createdBy?: string | null; tenant?: string; }; };
    reply: Schemas["WorkflowCheck"];
  };
  confirmMyTotp: {
    input: { body: { code: string; }; };
    reply: Schemas["RecoveryCodes"];
  };
  createAccessRule: {
    input: { body: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; roles?: string[]; permissions?: string[]; tenant?: string; }; };
    reply: Schemas["SavedAccessRule"];
  };
  createAgent: {
    input: { body: { name: string; description?: string; kind?: "Standard" | "Orchestrator"; scopes?: string[]; instructions?: string; model?: string | null; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[]; workflows?: string[]; tenant?: string; }; };
    reply: Schemas["SavedAgent"];
  };
  createApprovalFlow: {
    input: { body: { name: string; description?: string; steps: ({ roles?: string[]; users?: string[]; minApprovals?: number; emails?: string[]; })[]; holdSeconds?: number; timeoutSeconds?: number; onTimeout?: "reject" | "approve"; remindSeconds?: number | null; collectSeconds?: number; allowSelfApproval?: boolean; slackUrl?: string | null; webhookUrl?: string | null; webhookSecret?: string | null; webhookOrigins?: string[]; tenant?: string; }; };
    reply: Schemas["SavedApprovalFlow"];
  };
  createAssistant: {
    input: { body: { name: string; description?: string; agent: string; instructions?: string; tools?: ({ tool: string; confirmation?: "Auto" | "RequiresConfirmation"; })[]; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[]; starters?: string[]; tenant?: string; }; };
    reply: Schemas["SavedAssistant"];
  };
  createConversation: {
    input: { body: { assistant: string; }; };
    reply: Schemas["Conversation"];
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
  createModel: {
    input: { body: { name: string; description?: string; kind?: "chat" | "embedding"; provider?: "anthropic" | "openai"; baseUrl?: string | null; model: string; apiKey?: string | null; headers?: Record<string, string>; allowedLabels?: string[]; default?: boolean; fallback?: string | null; contextWindow?: number; maxOutputTokens?: number | null; inputPrice?: number; cachedInputPrice?: number | null; outputPrice?: number; timeoutSeconds?: number; maxRetries?: number; dialect?: "gemini" | "openai" | "generic" | null; callsInText?: boolean; options?: Record<string, unknown>; tenant?: string; }; };
    reply: Schemas["SavedModel"];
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
  createSchedule: {
    input: { body: { name: string; workflow: string; cron: string; timeZone?: string; runAs: string; inputs?: Record<string, unknown>; missed?: "skip" | "run_once"; enabled?: boolean; tenant?: string; }; };
    reply: Schemas["SavedSchedule"];
  };
  createServiceAccount: {
    input: { body: { name: string; roles?: string[]; tenant?: string | null; }; };
    reply: Schemas["User"];
  };
  createSkill: {
    input: { body: { name: string; description: string; instructions: string; tenant?: string; }; };
    reply: Schemas["SavedSkill"];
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
  createTurn: {
    input: { id: string; body: { message: string; }; };
    reply: Schemas["Turn"];
  };
  createUsageLimit: {
    input: { body: { name: string; per: "month" | "run" | "day"; each?: "tenant" | "user" | "agent" | "workflow" | "model"; maxTokens?: number | null; maxCost?: number | null; models?: string[]; users?: string[]; agents?: string[]; workflows?: string[]; tenant?: string; }; };
    reply: Schemas["SavedUsageLimit"];
  };
  createUserToken: {
    input: { id: string; body: { name: string; api?: boolean; days?: number | null; }; };
    reply: Schemas["IssuedToken"];
  };
  createWorkflow: {
    input: { body: { name: string; description?: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; defaultAgent?: string | null; retries?: number; backoffMs?: number; timeoutSeconds?: number | null; concurrency?: number | null; steps?: ({ name: string; description?: string; kind?: "deterministic" | "script" | "model"; needs?: string[] | null; when?: string | null; forEach?: string | null; maxItems?: number; concurrency?: number; retries?: number | null; backoffMs?: number | null; timeoutSeconds?: number | null; tools?: ({ tool: string; confirmation?: "Auto" | "RequiresConfirmation"; args?: Record<string, unknown> | string; })[]; script?: string; prompt?: string; model?: string | null; outputSchema?: unknown; maxTurns?: number; allowClarification?: boolean; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[]; notify?: string | null; })[]; expose?: { toolName: string; description: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; } | null; createdBy?: string | null; tenant?: string; }; };
    reply: Schemas["WorkflowDraft"];
  };
  deleteAccessRule: {
    input: { id: string; };
    reply: undefined;
  };
  deleteAgent: {
    input: { id: string; };
    reply: undefined;
  };
  deleteApprovalFlow: {
    input: { id: string; };
    reply: undefined;
  };
  deleteAssistant: {
    input: { id: string; };
    reply: undefined;
  };
  deleteConversation: {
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
  deleteModel: {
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
  deleteSchedule: {
    input: { id: string; };
    reply: undefined;
  };
  deleteSkill: {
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
  deleteUsageLimit: {
    input: { id: string; };
    reply: undefined;
  };
  deleteUser: {
    input: { id: string; };
    reply: undefined;
  };
  deleteWorkflow: {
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
  exportActivities: {
    input: { query?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; search?: string | null; after?: number | null; brief?: boolean; }; };
    reply: undefined;
  };
  exportActivitiesAsCsv: {
    input: { query?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; search?: string | null; after?: number | null; brief?: boolean; }; };
    reply: undefined;
  };
  exposeWorkflow: {
    input: { id: string; body: { toolName: string; description: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; version?: number; }; };
    reply: Schemas["WorkflowDraft"];
  };
  followConversation: {
    input: { id: string; };
    reply: Schemas["TurnEvent"];
  };
  followRun: {
    input: { id: string; };
    reply: Schemas["RunEvent"];
  };
  getAccessRule: {
    input: { id: string; };
    reply: Schemas["StoredAccessRule"];
  };
  getActivity: {
    input: { id: string; };
    reply: Schemas["Activity"];
  };
  getAgent: {
    input: { id: string; };
    reply: Schemas["StoredAgent"];
  };
  getApproval: {
    input: { id: string; };
    reply: Schemas["Approval"];
  };
  getApprovalFlow: {
    input: { id: string; };
    reply: Schemas["StoredApprovalFlow"];
  };
  getAssistant: {
    input: { id: string; };
    reply: Schemas["StoredAssistant"];
  };
  getConversation: {
    input: { id: string; };
    reply: Schemas["Conversation"];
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
  getModel: {
    input: { id: string; };
    reply: Schemas["StoredModel"];
  };
  getMyAccount: {
    input: Record<never, never>;
    reply: Schemas["User"];
  };
  getOauthClient: {
    input: { id: string; };
    reply: Schemas["StoredOAuthClient"];
  };
  getOpenApiDocument: {
    input: Record<never, never>;
    reply: unknown;
  };
  getOverview: {
    input: { query?: { tenant?: string | null; range?: "hour" | "day" | "week" | "month" | null; }; };
    reply: Schemas["Overview"];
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
  getRetention: {
    input: Record<never, never>;
    reply: Schemas["RetentionStatus"];
  };
  getRole: {
    input: { id: string; };
    reply: Schemas["StoredRole"];
  };
  getRun: {
    input: { id: string; };
    reply: Schemas["RunDetail"];
  };
  getRunOutput: {
    input: { id: string; };
    reply: undefined;
  };
  getRunTimeline: {
    input: { id: string; query?: { key?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TimelineItemList"];
  };
  getSchedule: {
    input: { id: string; };
    reply: Schemas["StoredSchedule"];
  };
  getSkill: {
    input: { id: string; };
    reply: Schemas["StoredSkill"];
  };
  getTool: {
    input: { id: string; };
    reply: Schemas["Tool"];
  };
  getToolset: {
    input: { id: string; };
    reply: Schemas["StoredToolset"];
  };
  getUsage: {
    input: { query?: { groupBy?: "day" | "model" | "user" | "agent" | "workflow" | "run"; from?: string | null; to?: string | null; model?: string | null; user?: string | null; agent?: string | null; workflow?: string | null; run?: string | null; tenant?: string | null; }; };
    reply: Schemas["UsageReport"];
  };
  getUsageLimit: {
    input: { id: string; };
    reply: Schemas["StoredUsageLimit"];
  };
  getUser: {
    input: { id: string; };
    reply: Schemas["User"];
  };
  getWorkflow: {
    input: { id: string; };
    reply: Schemas["WorkflowDraft"];
  };
  importSkill: {
    input: { body: { document: string; tenant?: string | null; }; };
    reply: Schemas["SavedSkill"];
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
    input: { query?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; search?: string | null; after?: number | null; brief?: boolean; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ActivityList"];
  };
  listAgents: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredAgentList"];
  };
  listApprovalFlowDependents: {
    input: { id: string; };
    reply: Schemas["DependentList"];
  };
  listApprovalFlows: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredApprovalFlowList"];
  };
  listApprovals: {
    input: { query?: { state?: "pending" | "running" | "rejected" | "expired" | "approved" | "done" | "refused" | "unknown" | "cancelled" | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ApprovalList"];
  };
  listAssistants: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredAssistantList"];
  };
  listBuiltInRoles: {
    input: Record<never, never>;
    reply: Schemas["RoleList"];
  };
  listChatAssistants: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ChatAssistantList"];
  };
  listConnections: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConnectionList"];
  };
  listConsents: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConsentList"];
  };
  listConversations: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ConversationList"];
  };
  listDetectors: {
    input: Record<never, never>;
    reply: Schemas["DetectorList"];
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
  listModels: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredModelList"];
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
  listResourceDependents: {
    input: { id: string; };
    reply: Schemas["DependentList"];
  };
  listResourceHealth: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ResourceHealthList"];
  };
  listResourceOperations: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["CandidateList"];
  };
  listResources: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredResourceList"];
  };
  listRoleDependents: {
    input: { id: string; };
    reply: Schemas["DependentList"];
  };
  listRoles: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredRoleList"];
  };
  listRuns: {
    input: { query?: { workflow?: string | null; state?: "Queued" | "WaitingForConfirmation" | "WaitingForClarification" | "WaitingForOperator" | "Completed" | "Failed" | "Cancelled" | "Running" | null; userId?: string | null; parentId?: string | null; tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["RunList"];
  };
  listSchedules: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredScheduleList"];
  };
  listSigningKeys: {
    input: Record<never, never>;
    reply: Schemas["SigningKeyList"];
  };
  listSkills: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredSkillList"];
  };
  listTenants: {
    input: { query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TenantList"];
  };
  listToolCallers: {
    input: { id: string; query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ToolCallerList"];
  };
  listToolDependents: {
    input: { id: string; };
    reply: Schemas["DependentList"];
  };
  listTools: {
    input: { query?: { tenant?: string | null; resourceId?: string | null; status?: "Active" | "Inactive" | "Deleted" | null; search?: string | null; q?: string | null; readOnly?: boolean | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ToolList"];
  };
  listToolsets: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredToolsetList"];
  };
  listTurns: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TurnList"];
  };
  listUnmatchedPatterns: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["UnmatchedList"];
  };
  listUsageLimits: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["StoredUsageLimitList"];
  };
  listUsageStandings: {
    input: { query?: { tenant?: string | null; }; };
    reply: Schemas["StandingList"];
  };
  listUserTokens: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["TokenList"];
  };
  listUserToolAccess: {
    input: { id: string; query?: { allowed?: boolean | null; q?: string | null; toolset?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["UserToolAccess"];
  };
  listUsers: {
    input: { query?: { tenant?: string | null; kind?: "person" | "service" | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["UserList"];
  };
  listWorkflowSchedules: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["ScheduleStatusList"];
  };
  listWorkflowVersions: {
    input: { id: string; query?: { cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["WorkflowVersionList"];
  };
  listWorkflows: {
    input: { query?: { tenant?: string | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["WorkflowSummaryList"];
  };
  matchTools: {
    input: { body?: { tenant?: string | null; tools?: string[]; resources?: string[]; methods?: string[]; }; };
    reply: Schemas["MatchedTools"];
  };
  previewResource: {
    input: { body: { resource: { name: string; description?: string; kind?: "openapi" | "graphql" | "mcp" | "platform"; status?: "Active" | "Inactive" | "Deleted"; baseUrl?: string | null; path?: string | null; spec?: string | null; operations?: string[]; prefix?: string | null; auth?: "none" | "exchange" | "client_credentials" | "user_oauth" | null; headers?: Record<string, string>; query?: Record<string, string>; audience?: string | null; issuer?: string | null; authorizationUrl?: string | null; tokenUrl?: string | null; clientId?: string | null; clientSecret?: string | null; clientAuth?: "client_secret_basic" | "client_secret_post" | null; scopes?: string[]; oauthParameters?: Record<string, string>; readOnly?: boolean; include?: string[]; exclude?: string[]; requiresDpop?: boolean; labels?: string[]; sync?: "review" | "auto"; timeoutSeconds?: number | null; command?: string | null; args?: string[]; env?: Record<string, string>; cwd?: string | null; }; upload?: { specText?: string | null; files?: Record<string, string>; }; }; };
    reply: Schemas["Preview"];
  };
  previewSchedule: {
    input: { body: { cron: string; timeZone: string; }; };
    reply: Schemas["SchedulePreview"];
  };
  publishWorkflow: {
    input: { id: string; body?: { note?: string; version?: number | null; }; };
    reply: Schemas["PublishedWorkflow"];
  };
  rejectRequest: {
    input: { id: string; body?: { comment?: string | null; }; };
    reply: Schemas["Approval"];
  };
  removeMyTotp: {
    input: { body: { password: string; code: string; }; };
    reply: undefined;
  };
  removeStepTool: {
    input: { body: { workflowId: string; step: string; tool: string; confirmation?: "Auto" | "RequiresConfirmation" | null; args?: Record<string, unknown> | string | null; position?: number | null; occurrence?: number | null; }; };
    reply: Schemas["WorkflowDraft"];
  };
  renameConversation: {
    input: { id: string; body: { title: string; }; };
    reply: Schemas["Conversation"];
  };
  replayPolicy: {
    input: { body: { policy: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; action: "deny" | "rate_limit" | "step_up" | "approval"; mode?: "enforce" | "record"; message?: string | null; flow?: string | null; limit?: number | null; periodSeconds?: number | null; per?: "user" | "tenant" | "client" | "tool" | null; maxAgeSeconds?: number | null; acr?: string | null; }; filter?: { tenant?: string | null; kind?: "call" | "change" | "sign_in" | null; action?: string | null; user?: string | null; client?: string | null; resource?: string | null; tool?: string | null; outcome?: "ok" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "step_up_required" | "approval_pending" | "approval_rejected" | "connection_required" | "upstream_error" | "unavailable" | "tool_error" | "input_required" | "cancelled" | "in_progress" | "unknown" | null; since?: string | null; until?: string | null; search?: string | null; after?: number | null; brief?: boolean; }; last?: number | null; }; };
    reply: Schemas["Replay"];
  };
  resolveRun: {
    input: { id: string; body: { action: "retry" | "skip" | "fail"; key?: string | null; result?: unknown; }; };
    reply: Schemas["Run"];
  };
  resolveTurn: {
    input: { id: string; body: { action: "retry" | "skip" | "fail"; key?: string | null; result?: unknown; }; };
    reply: Schemas["Turn"];
  };
  retryRun: {
    input: { id: string; };
    reply: Schemas["Run"];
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
  searchTools: {
    input: { query?: { tenant?: string | null; resourceId?: string | null; status?: "Active" | "Inactive" | "Deleted" | null; search?: string | null; q?: string | null; readOnly?: boolean | null; cursor?: string | null; limit?: number | null; }; };
    reply: Schemas["FoundTools"];
  };
  setDpopRequirement: {
    input: { body: { resourceId: string; requiresDpop: boolean; }; };
    reply: Schemas["SavedResource"];
  };
  setSensitivityLabels: {
    input: { body: { resourceId: string; labels: string[]; }; };
    reply: Schemas["SavedResource"];
  };
  setToolsStatus: {
    input: { body: { status: "Active" | "Inactive" | "Deleted"; filter?: { tenant?: string | null; resourceId?: string | null; status?: "Active" | "Inactive" | "Deleted" | null; search?: string | null; q?: string | null; readOnly?: boolean | null; } | null; ids?: string[] | null; }; };
    reply: Schemas["ChangedTools"];
  };
  startMyTotp: {
    input: { body: { password: string; }; };
    reply: Schemas["Enrolment"];
  };
  startRun: {
    input: { body: { workflow: string; inputs?: Record<string, unknown>; agent?: string | null; clientRequestId?: string | null; }; };
    reply: Schemas["Run"];
  };
  testHook: {
    input: { body: { hook: { name: string; description?: string; on?: "call_tool" | "list_tools"; tools?: string[]; resources?: string[]; methods?: string[]; script: string; timeoutMs?: number; onError?: "deny" | "allow"; allowedHosts?: string[]; }; event?: Record<string, unknown>; }; };
    reply: Schemas["HookTrial"];
  };
  testMaskingRule: {
    input: { body: { rule: { name: string; description?: string; tools?: string[]; resources?: string[]; methods?: string[]; when?: string | null; detect?: string[]; patterns?: ({ name: string; regex: string; })[]; fields?: string[]; exceptFields?: string[]; style?: "redact" | "last_four" | "pseudonym"; }; text: string; }; };
    reply: Schemas["MaskedSample"];
  };
  testModel: {
    input: { id: string; };
    reply: Schemas["ModelTrial"];
  };
  tryTool: {
    input: { id: string; body?: { arguments?: Record<string, unknown>; }; };
    reply: Schemas["ToolTrial"];
  };
  updateAccessRule: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; roles?: string[] | null; permissions?: string[] | null; version?: number; }; };
    reply: Schemas["SavedAccessRule"];
  };
  updateAgent: {
    input: { id: string; body?: { name?: string | null; description?: string | null; kind?: "Standard" | "Orchestrator" | null; scopes?: string[] | null; instructions?: string | null; model?: string | null | null; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[] | null; workflows?: string[] | null; version?: number; }; };
    reply: Schemas["SavedAgent"];
  };
  updateApprovalFlow: {
    input: { id: string; body?: { name?: string | null; description?: string | null; steps?: ({ roles?: string[]; users?: string[]; minApprovals?: number; emails?: string[]; })[] | null; holdSeconds?: number | null; timeoutSeconds?: number | null; onTimeout?: "reject" | "approve" | null; remindSeconds?: number | null | null; collectSeconds?: number | null; allowSelfApproval?: boolean | null; slackUrl?: string | null | null; webhookUrl?: string | null | null; webhookSecret?: string | null | null; webhookOrigins?: string[] | null; version?: number; }; };
    reply: Schemas["SavedApprovalFlow"];
  };
  updateAssistant: {
    input: { id: string; body?: { name?: string | null; description?: string | null; agent?: string | null; instructions?: string | null; tools?: ({ tool: string; confirmation?: "Auto" | "RequiresConfirmation"; })[] | null; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[] | null; starters?: string[] | null; version?: number; }; };
    reply: Schemas["SavedAssistant"];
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
  updateModel: {
    input: { id: string; body?: { name?: string | null; description?: string | null; kind?: "chat" | "embedding" | null; provider?: "anthropic" | "openai" | null; baseUrl?: string | null | null; model?: string | null; apiKey?: string | null | null; headers?: Record<string, string> | null; allowedLabels?: string[] | null; default?: boolean | null; fallback?: string | null | null; contextWindow?: number | null; maxOutputTokens?: number | null | null; inputPrice?: number | null; cachedInputPrice?: number | null | null; outputPrice?: number | null; timeoutSeconds?: number | null; maxRetries?: number | null; dialect?: "gemini" | "openai" | "generic" | null | null; callsInText?: boolean | null; options?: Record<string, unknown> | null; version?: number; }; };
    reply: Schemas["SavedModel"];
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
  updateSchedule: {
    input: { id: string; body?: { name?: string | null; workflow?: string | null; cron?: string | null; timeZone?: string | null; runAs?: string | null; inputs?: Record<string, unknown> | null; missed?: "skip" | "run_once" | null; enabled?: boolean | null; version?: number; }; };
    reply: Schemas["SavedSchedule"];
  };
  updateSkill: {
    input: { id: string; body?: { name?: string | null; description?: string | null; instructions?: string | null; version?: number; }; };
    reply: Schemas["SavedSkill"];
  };
  updateStepTool: {
    input: { body: { workflowId: string; step: string; tool: string; confirmation?: "Auto" | "RequiresConfirmation" | null; args?: Record<string, unknown> | string | null; position?: number | null; occurrence?: number | null; }; };
    reply: Schemas["WorkflowDraft"];
  };
  updateTool: {
    input: { id: string; body?: { name?: string | null | null; description?: string | null | null; inputSchema?: Record<string, unknown> | null | null; scope?: string | null | null; method?: string | null | null; path?: string | null | null; selection?: string | null | null; safeToRepeat?: boolean | null | null; status?: "Active" | "Inactive" | "Deleted" | null; version?: number; }; };
    reply: Schemas["Tool"];
  };
  updateToolSettings: {
    input: { body: { name?: string | null | null; description?: string | null | null; inputSchema?: Record<string, unknown> | null | null; scope?: string | null | null; method?: string | null | null; path?: string | null | null; selection?: string | null | null; safeToRepeat?: boolean | null | null; status?: "Active" | "Inactive" | "Deleted" | null; version?: number; toolId: string; }; };
    reply: Schemas["Tool"];
  };
  updateToolset: {
    input: { id: string; body?: { name?: string | null; description?: string | null; tools?: string[] | null; resources?: string[] | null; methods?: string[] | null; mode?: "list" | "search" | null; version?: number; }; };
    reply: Schemas["SavedToolset"];
  };
  updateUsageLimit: {
    input: { id: string; body?: { name?: string | null; per?: "month" | "run" | "day" | null; each?: "tenant" | "user" | "agent" | "workflow" | "model" | null; maxTokens?: number | null | null; maxCost?: number | null | null; models?: string[] | null; users?: string[] | null; agents?: string[] | null; workflows?: string[] | null; version?: number; }; };
    reply: Schemas["SavedUsageLimit"];
  };
  updateUser: {
    input: { id: string; body?: { roles?: string[] | null; disabled?: boolean | null; version?: number | null; }; };
    reply: Schemas["User"];
  };
  updateWorkflow: {
    input: { id: string; body?: { name?: string | null; description?: string | null; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[] | null; defaultAgent?: string | null | null; retries?: number | null; backoffMs?: number | null; timeoutSeconds?: number | null | null; concurrency?: number | null | null; steps?: ({ name: string; description?: string; kind?: "deterministic" | "script" | "model"; needs?: string[] | null; when?: string | null; forEach?: string | null; maxItems?: number; concurrency?: number; retries?: number | null; backoffMs?: number | null; timeoutSeconds?: number | null; tools?: ({ tool: string; confirmation?: "Auto" | "RequiresConfirmation"; args?: Record<string, unknown> | string; })[]; script?: string; prompt?: string; model?: string | null; outputSchema?: unknown; maxTurns?: number; allowClarification?: boolean; skills?: ({ skill: string; mode?: "always" | "on_demand"; })[]; notify?: string | null; })[] | null; expose?: { toolName: string; description: string; inputs?: ({ name: string; description?: string; required?: boolean; type?: "string" | "number" | "boolean" | "json" | null; default?: unknown; })[]; } | null | null; createdBy?: string | null | null; version?: number; }; };
    reply: Schemas["WorkflowDraft"];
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
  withdrawWorkflow: {
    input: { id: string; };
    reply: undefined;
  };
}

export const routes: Record<keyof Operations, { method: string; path: string; needs?: string; tenantIn?: "query" | "body" }> = {
  acceptPendingChanges: {"method":"POST","path":"/api/resources/{id}/pending-changes/accept","needs":"toolgate:import-mcp-tools"},
  addStepTool: {"method":"POST","path":"/api/steps/tools","needs":"toolgate:manage-workflows"},
  answerRequest: {"method":"POST","path":"/api/approvals/{id}/answer"},
  approveRequest: {"method":"POST","path":"/api/approvals/{id}/approve"},
  cancelRun: {"method":"POST","path":"/api/runs/{id}/cancel","needs":"toolgate:run-workflow-instance"},
  cancelTurn: {"method":"POST","path":"/api/conversations/{id}/cancel","needs":"toolgate:use-chat"},
  changeMyPassword: {"method":"PUT","path":"/api/me/password"},
  checkPolicy: {"method":"POST","path":"/api/policies/check","needs":"toolgate:manage-policies","tenantIn":"body"},
  checkResource: {"method":"POST","path":"/api/resources/{id}/check","needs":"toolgate:import-mcp-tools"},
  checkWorkflow: {"method":"POST","path":"/api/workflows/check","needs":"toolgate:manage-workflows","tenantIn":"body"},
  confirmMyTotp: {"method":"POST","path":"/api/me/totp/confirm"},
  createAccessRule: {"method":"POST","path":"/api/access-rules","needs":"toolgate:manage-access-rules","tenantIn":"body"},
  createAgent: {"method":"POST","path":"/api/agents","needs":"toolgate:manage-agents","tenantIn":"body"},
  createApprovalFlow: {"method":"POST","path":"/api/approval-flows","needs":"toolgate:manage-policies","tenantIn":"body"},
  createAssistant: {"method":"POST","path":"/api/assistants","needs":"toolgate:manage-agents","tenantIn":"body"},
  createConversation: {"method":"POST","path":"/api/conversations","needs":"toolgate:use-chat"},
  createHook: {"method":"POST","path":"/api/hooks","needs":"toolgate:manage-hooks","tenantIn":"body"},
  createIdentityProvider: {"method":"POST","path":"/api/identity-providers","needs":"admin","tenantIn":"body"},
  createInvitation: {"method":"POST","path":"/api/invitations","needs":"toolgate:manage-users","tenantIn":"body"},
  createIssuer: {"method":"POST","path":"/api/issuers","needs":"admin","tenantIn":"body"},
  createMaskingRule: {"method":"POST","path":"/api/masking-rules","needs":"toolgate:manage-masking-rules","tenantIn":"body"},
  createModel: {"method":"POST","path":"/api/models","needs":"toolgate:manage-models","tenantIn":"body"},
  createMyToken: {"method":"POST","path":"/api/me/tokens"},
  createOauthClient: {"method":"POST","path":"/api/oauth-clients","needs":"admin","tenantIn":"body"},
  createPolicy: {"method":"POST","path":"/api/policies","needs":"toolgate:manage-policies","tenantIn":"body"},
  createRecoveryLink: {"method":"POST","path":"/api/users/{id}/recovery-link","needs":"toolgate:manage-users"},
  createResource: {"method":"POST","path":"/api/resources","needs":"toolgate:create-resource","tenantIn":"body"},
  createRole: {"method":"POST","path":"/api/roles","needs":"toolgate:manage-roles","tenantIn":"body"},
  createSchedule: {"method":"POST","path":"/api/schedules","needs":"toolgate:manage-workflows","tenantIn":"body"},
  createServiceAccount: {"method":"POST","path":"/api/service-accounts","needs":"toolgate:manage-users","tenantIn":"body"},
  createSkill: {"method":"POST","path":"/api/skills","needs":"toolgate:manage-workflows","tenantIn":"body"},
  createTenant: {"method":"POST","path":"/api/tenants","needs":"instance-admin"},
  createTool: {"method":"POST","path":"/api/tools","needs":"toolgate:manage-tools"},
  createToolset: {"method":"POST","path":"/api/toolsets","needs":"toolgate:manage-toolsets","tenantIn":"body"},
  createTurn: {"method":"POST","path":"/api/conversations/{id}/turns","needs":"toolgate:use-chat"},
  createUsageLimit: {"method":"POST","path":"/api/usage-limits","needs":"toolgate:manage-models","tenantIn":"body"},
  createUserToken: {"method":"POST","path":"/api/users/{id}/tokens","needs":"toolgate:manage-users"},
  createWorkflow: {"method":"POST","path":"/api/workflows","needs":"toolgate:manage-workflows","tenantIn":"body"},
  deleteAccessRule: {"method":"DELETE","path":"/api/access-rules/{id}","needs":"toolgate:manage-access-rules"},
  deleteAgent: {"method":"DELETE","path":"/api/agents/{id}","needs":"toolgate:manage-agents"},
  deleteApprovalFlow: {"method":"DELETE","path":"/api/approval-flows/{id}","needs":"toolgate:manage-policies"},
  deleteAssistant: {"method":"DELETE","path":"/api/assistants/{id}","needs":"toolgate:manage-agents"},
  deleteConversation: {"method":"DELETE","path":"/api/conversations/{id}","needs":"toolgate:use-chat"},
  deleteHook: {"method":"DELETE","path":"/api/hooks/{id}","needs":"toolgate:manage-hooks"},
  deleteIdentityProvider: {"method":"DELETE","path":"/api/identity-providers/{id}","needs":"admin"},
  deleteIssuer: {"method":"DELETE","path":"/api/issuers/{id}","needs":"admin"},
  deleteMaskingRule: {"method":"DELETE","path":"/api/masking-rules/{id}","needs":"toolgate:manage-masking-rules"},
  deleteModel: {"method":"DELETE","path":"/api/models/{id}","needs":"toolgate:manage-models"},
  deleteOauthClient: {"method":"DELETE","path":"/api/oauth-clients/{id}","needs":"admin"},
  deleteOauthRegistration: {"method":"DELETE","path":"/api/oauth-registrations/{id}","needs":"instance-admin"},
  deletePolicy: {"method":"DELETE","path":"/api/policies/{id}","needs":"toolgate:manage-policies"},
  deleteResource: {"method":"DELETE","path":"/api/resources/{id}","needs":"toolgate:delete-resource"},
  deleteRole: {"method":"DELETE","path":"/api/roles/{id}","needs":"toolgate:manage-roles"},
  deleteSchedule: {"method":"DELETE","path":"/api/schedules/{id}","needs":"toolgate:manage-workflows"},
  deleteSkill: {"method":"DELETE","path":"/api/skills/{id}","needs":"toolgate:manage-workflows"},
  deleteTool: {"method":"DELETE","path":"/api/tools/{id}","needs":"toolgate:manage-tools"},
  deleteToolset: {"method":"DELETE","path":"/api/toolsets/{id}","needs":"toolgate:manage-toolsets"},
  deleteUsageLimit: {"method":"DELETE","path":"/api/usage-limits/{id}","needs":"toolgate:manage-models"},
  deleteUser: {"method":"DELETE","path":"/api/users/{id}","needs":"toolgate:manage-users"},
  deleteWorkflow: {"method":"DELETE","path":"/api/workflows/{id}","needs":"toolgate:manage-workflows"},
  disconnectAccount: {"method":"DELETE","path":"/api/connections/{id}"},
  explainCall: {"method":"POST","path":"/api/explain","needs":"toolgate:manage-policies","tenantIn":"body"},
  exportActivities: {"method":"GET","path":"/api/activities.jsonl","needs":"toolgate:view-activities","tenantIn":"query"},
  exportActivitiesAsCsv: {"method":"GET","path":"/api/activities.csv","needs":"toolgate:view-activities","tenantIn":"query"},
  exposeWorkflow: {"method":"PUT","path":"/api/workflows/{id}/mcp-exposure","needs":"toolgate:expose-workflows"},
  followConversation: {"method":"GET","path":"/api/conversations/{id}/events","needs":"toolgate:use-chat"},
  followRun: {"method":"GET","path":"/api/runs/{id}/events","needs":"toolgate:view-workflow-instance"},
  getAccessRule: {"method":"GET","path":"/api/access-rules/{id}","needs":"toolgate:view-catalog"},
  getActivity: {"method":"GET","path":"/api/activities/{id}","needs":"toolgate:view-activities"},
  getAgent: {"method":"GET","path":"/api/agents/{id}","needs":"toolgate:view-catalog"},
  getApproval: {"method":"GET","path":"/api/approvals/{id}"},
  getApprovalFlow: {"method":"GET","path":"/api/approval-flows/{id}","needs":"toolgate:view-catalog"},
  getAssistant: {"method":"GET","path":"/api/assistants/{id}","needs":"toolgate:view-catalog"},
  getConversation: {"method":"GET","path":"/api/conversations/{id}","needs":"toolgate:use-chat"},
  getHook: {"method":"GET","path":"/api/hooks/{id}","needs":"toolgate:view-catalog"},
  getHookTypes: {"method":"GET","path":"/api/hook-types"},
  getIdentityProvider: {"method":"GET","path":"/api/identity-providers/{id}","needs":"toolgate:view-users"},
  getIssuer: {"method":"GET","path":"/api/issuers/{id}","needs":"toolgate:view-users"},
  getMaskingRule: {"method":"GET","path":"/api/masking-rules/{id}","needs":"toolgate:view-catalog"},
  getMe: {"method":"GET","path":"/api/me"},
  getModel: {"method":"GET","path":"/api/models/{id}","needs":"toolgate:view-catalog"},
  getMyAccount: {"method":"GET","path":"/api/me/account"},
  getOauthClient: {"method":"GET","path":"/api/oauth-clients/{id}","needs":"toolgate:view-users"},
  getOpenApiDocument: {"method":"GET","path":"/api/openapi.json"},
  getOverview: {"method":"GET","path":"/api/overview","needs":"toolgate:view-activities","tenantIn":"query"},
  getPendingChanges: {"method":"GET","path":"/api/resources/{id}/pending-changes","needs":"toolgate:view-catalog"},
  getPolicy: {"method":"GET","path":"/api/policies/{id}","needs":"toolgate:view-catalog"},
  getResource: {"method":"GET","path":"/api/resources/{id}","needs":"toolgate:view-catalog"},
  getResourceStatus: {"method":"GET","path":"/api/resources/{id}/status","needs":"toolgate:view-catalog"},
  getRetention: {"method":"GET","path":"/api/retention","needs":"toolgate:view-activities"},
  getRole: {"method":"GET","path":"/api/roles/{id}","needs":"toolgate:view-users"},
  getRun: {"method":"GET","path":"/api/runs/{id}","needs":"toolgate:view-workflow-instance"},
  getRunOutput: {"method":"GET","path":"/api/runs/{id}/output","needs":"toolgate:view-workflow-instance"},
  getRunTimeline: {"method":"GET","path":"/api/runs/{id}/timeline","needs":"toolgate:view-workflow-instance"},
  getSchedule: {"method":"GET","path":"/api/schedules/{id}","needs":"toolgate:view-catalog"},
  getSkill: {"method":"GET","path":"/api/skills/{id}","needs":"toolgate:view-catalog"},
  getTool: {"method":"GET","path":"/api/tools/{id}","needs":"toolgate:view-catalog"},
  getToolset: {"method":"GET","path":"/api/toolsets/{id}","needs":"toolgate:view-catalog"},
  getUsage: {"method":"GET","path":"/api/usage","tenantIn":"query"},
  getUsageLimit: {"method":"GET","path":"/api/usage-limits/{id}","needs":"toolgate:view-usage"},
  getUser: {"method":"GET","path":"/api/users/{id}","needs":"toolgate:view-users"},
  getWorkflow: {"method":"GET","path":"/api/workflows/{id}","needs":"toolgate:view-catalog"},
  importSkill: {"method":"POST","path":"/api/skills/import","needs":"toolgate:manage-workflows","tenantIn":"body"},
  importTools: {"method":"POST","path":"/api/resources/{id}/import-tools","needs":"toolgate:import-mcp-tools"},
  listAccessRules: {"method":"GET","path":"/api/access-rules","needs":"toolgate:view-catalog","tenantIn":"query"},
  listActivities: {"method":"GET","path":"/api/activities","needs":"toolgate:view-activities","tenantIn":"query"},
  listAgents: {"method":"GET","path":"/api/agents","needs":"toolgate:view-catalog","tenantIn":"query"},
  listApprovalFlowDependents: {"method":"GET","path":"/api/approval-flows/{id}/dependents","needs":"toolgate:view-catalog"},
  listApprovalFlows: {"method":"GET","path":"/api/approval-flows","needs":"toolgate:view-catalog","tenantIn":"query"},
  listApprovals: {"method":"GET","path":"/api/approvals"},
  listAssistants: {"method":"GET","path":"/api/assistants","needs":"toolgate:view-catalog","tenantIn":"query"},
  listBuiltInRoles: {"method":"GET","path":"/api/built-in-roles","needs":"toolgate:view-users"},
  listChatAssistants: {"method":"GET","path":"/api/chat/assistants","needs":"toolgate:use-chat"},
  listConnections: {"method":"GET","path":"/api/connections"},
  listConsents: {"method":"GET","path":"/api/consents","needs":"toolgate:view-users","tenantIn":"query"},
  listConversations: {"method":"GET","path":"/api/conversations","needs":"toolgate:use-chat"},
  listDetectors: {"method":"GET","path":"/api/detectors","needs":"toolgate:view-catalog"},
  listHooks: {"method":"GET","path":"/api/hooks","needs":"toolgate:view-catalog","tenantIn":"query"},
  listIdentityProviders: {"method":"GET","path":"/api/identity-providers","needs":"toolgate:view-users","tenantIn":"query"},
  listInvitations: {"method":"GET","path":"/api/invitations","needs":"toolgate:view-users","tenantIn":"query"},
  listIssuers: {"method":"GET","path":"/api/issuers","needs":"toolgate:view-users","tenantIn":"query"},
  listMaskingRules: {"method":"GET","path":"/api/masking-rules","needs":"toolgate:view-catalog","tenantIn":"query"},
  listModels: {"method":"GET","path":"/api/models","needs":"toolgate:view-catalog","tenantIn":"query"},
  listMyConsents: {"method":"GET","path":"/api/me/consents"},
  listMyTokens: {"method":"GET","path":"/api/me/tokens"},
  listOauthClients: {"method":"GET","path":"/api/oauth-clients","needs":"toolgate:view-users","tenantIn":"query"},
  listOauthRegistrations: {"method":"GET","path":"/api/oauth-registrations","needs":"instance-admin"},
  listPolicies: {"method":"GET","path":"/api/policies","needs":"toolgate:view-catalog","tenantIn":"query"},
  listResourceDependents: {"method":"GET","path":"/api/resources/{id}/dependents","needs":"toolgate:view-catalog"},
  listResourceHealth: {"method":"GET","path":"/api/resource-health","needs":"toolgate:view-catalog","tenantIn":"query"},
  listResourceOperations: {"method":"GET","path":"/api/resources/{id}/operations","needs":"toolgate:view-catalog"},
  listResources: {"method":"GET","path":"/api/resources","needs":"toolgate:view-catalog","tenantIn":"query"},
  listRoleDependents: {"method":"GET","path":"/api/roles/{id}/dependents","needs":"toolgate:view-users"},
  listRoles: {"method":"GET","path":"/api/roles","needs":"toolgate:view-users","tenantIn":"query"},
  listRuns: {"method":"GET","path":"/api/runs","needs":"toolgate:view-workflow-instance","tenantIn":"query"},
  listSchedules: {"method":"GET","path":"/api/schedules","needs":"toolgate:view-catalog","tenantIn":"query"},
  listSigningKeys: {"method":"GET","path":"/api/signing-keys","needs":"instance-admin"},
  listSkills: {"method":"GET","path":"/api/skills","needs":"toolgate:view-catalog","tenantIn":"query"},
  listTenants: {"method":"GET","path":"/api/tenants","needs":"instance-admin"},
  listToolCallers: {"method":"GET","path":"/api/tools/{id}/callers","needs":"toolgate:view-users","tenantIn":"query"},
  listToolDependents: {"method":"GET","path":"/api/tools/{id}/dependents","needs":"toolgate:view-catalog"},
  listTools: {"method":"GET","path":"/api/tools","needs":"toolgate:view-catalog","tenantIn":"query"},
  listToolsets: {"method":"GET","path":"/api/toolsets","needs":"toolgate:view-catalog","tenantIn":"query"},
  listTurns: {"method":"GET","path":"/api/conversations/{id}/turns","needs":"toolgate:use-chat"},
  listUnmatchedPatterns: {"method":"GET","path":"/api/unmatched-patterns","needs":"toolgate:view-catalog","tenantIn":"query"},
  listUsageLimits: {"method":"GET","path":"/api/usage-limits","needs":"toolgate:view-usage","tenantIn":"query"},
  listUsageStandings: {"method":"GET","path":"/api/usage/standings","needs":"toolgate:view-usage","tenantIn":"query"},
  listUserTokens: {"method":"GET","path":"/api/users/{id}/tokens","needs":"toolgate:view-users"},
  listUserToolAccess: {"method":"GET","path":"/api/users/{id}/tool-access","needs":"toolgate:view-users"},
  listUsers: {"method":"GET","path":"/api/users","needs":"toolgate:view-users","tenantIn":"query"},
  listWorkflowSchedules: {"method":"GET","path":"/api/workflows/{id}/schedules","needs":"toolgate:view-catalog"},
  listWorkflowVersions: {"method":"GET","path":"/api/workflows/{id}/versions","needs":"toolgate:view-catalog"},
  listWorkflows: {"method":"GET","path":"/api/workflows","tenantIn":"query"},
  matchTools: {"method":"POST","path":"/api/tools/match","needs":"toolgate:view-catalog","tenantIn":"body"},
  previewResource: {"method":"POST","path":"/api/resources/preview","needs":"toolgate:import-mcp-tools"},
  previewSchedule: {"method":"POST","path":"/api/schedules/preview","needs":"toolgate:view-catalog"},
  publishWorkflow: {"method":"POST","path":"/api/workflows/{id}/publish","needs":"toolgate:manage-workflows"},
  rejectRequest: {"method":"POST","path":"/api/approvals/{id}/reject"},
  removeMyTotp: {"method":"POST","path":"/api/me/totp/remove"},
  removeStepTool: {"method":"DELETE","path":"/api/steps/tools","needs":"toolgate:manage-workflows"},
  renameConversation: {"method":"PUT","path":"/api/conversations/{id}","needs":"toolgate:use-chat"},
  replayPolicy: {"method":"POST","path":"/api/policies/replay","needs":"toolgate:view-activities"},
  resolveRun: {"method":"POST","path":"/api/runs/{id}/resolve","needs":"toolgate:run-workflow-instance"},
  resolveTurn: {"method":"POST","path":"/api/conversations/{id}/resolve","needs":"toolgate:use-chat"},
  retryRun: {"method":"POST","path":"/api/runs/{id}/retry","needs":"toolgate:run-workflow-instance"},
  revokeMyToken: {"method":"DELETE","path":"/api/me/tokens/{id}"},
  revokeToken: {"method":"DELETE","path":"/api/tokens/{id}","needs":"toolgate:manage-users"},
  rotateSigningKey: {"method":"POST","path":"/api/signing-keys/rotate","needs":"instance-admin"},
  searchTools: {"method":"GET","path":"/api/tools/search","needs":"toolgate:view-catalog","tenantIn":"query"},
  setDpopRequirement: {"method":"PUT","path":"/api/resources/dpop-requirement","needs":"toolgate:update-resource"},
  setSensitivityLabels: {"method":"PUT","path":"/api/resources/sensitivity-labels","needs":"toolgate:update-resource"},
  setToolsStatus: {"method":"PUT","path":"/api/tools/status","needs":"toolgate:manage-tools"},
  startMyTotp: {"method":"POST","path":"/api/me/totp"},
  startRun: {"method":"POST","path":"/api/runs","needs":"toolgate:run-workflow-instance"},
  testHook: {"method":"POST","path":"/api/hooks/test","needs":"toolgate:manage-hooks"},
  testMaskingRule: {"method":"POST","path":"/api/masking-rules/test","needs":"toolgate:manage-masking-rules"},
  testModel: {"method":"POST","path":"/api/models/{id}/test","needs":"toolgate:manage-models"},
  tryTool: {"method":"POST","path":"/api/tools/{id}/try","needs":"toolgate:view-catalog"},
  updateAccessRule: {"method":"PUT","path":"/api/access-rules/{id}","needs":"toolgate:manage-access-rules"},
  updateAgent: {"method":"PUT","path":"/api/agents/{id}","needs":"toolgate:manage-agents"},
  updateApprovalFlow: {"method":"PUT","path":"/api/approval-flows/{id}","needs":"toolgate:manage-policies"},
  updateAssistant: {"method":"PUT","path":"/api/assistants/{id}","needs":"toolgate:manage-agents"},
  updateHook: {"method":"PUT","path":"/api/hooks/{id}","needs":"toolgate:manage-hooks"},
  updateIdentityProvider: {"method":"PUT","path":"/api/identity-providers/{id}","needs":"admin"},
  updateIssuer: {"method":"PUT","path":"/api/issuers/{id}","needs":"admin"},
  updateMaskingRule: {"method":"PUT","path":"/api/masking-rules/{id}","needs":"toolgate:manage-masking-rules"},
  updateModel: {"method":"PUT","path":"/api/models/{id}","needs":"toolgate:manage-models"},
  updateOauthClient: {"method":"PUT","path":"/api/oauth-clients/{id}","needs":"admin"},
  updatePolicy: {"method":"PUT","path":"/api/policies/{id}","needs":"toolgate:manage-policies"},
  updateResource: {"method":"PUT","path":"/api/resources/{id}","needs":"toolgate:update-resource"},
  updateResourceSettings: {"method":"PUT","path":"/api/resources","needs":"toolgate:update-resource"},
  updateRole: {"method":"PUT","path":"/api/roles/{id}","needs":"toolgate:manage-roles"},
  updateSchedule: {"method":"PUT","path":"/api/schedules/{id}","needs":"toolgate:manage-workflows"},
  updateSkill: {"method":"PUT","path":"/api/skills/{id}","needs":"toolgate:manage-workflows"},
  updateStepTool: {"method":"PUT","path":"/api/steps/tools","needs":"toolgate:manage-workflows"},
  updateTool: {"method":"PUT","path":"/api/tools/{id}","needs":"toolgate:manage-tools"},
  updateToolSettings: {"method":"PUT","path":"/api/tools","needs":"toolgate:manage-tools"},
  updateToolset: {"method":"PUT","path":"/api/toolsets/{id}","needs":"toolgate:manage-toolsets"},
  updateUsageLimit: {"method":"PUT","path":"/api/usage-limits/{id}","needs":"toolgate:manage-models"},
  updateUser: {"method":"PUT","path":"/api/users/{id}","needs":"toolgate:manage-users"},
  updateWorkflow: {"method":"PUT","path":"/api/workflows/{id}","needs":"toolgate:manage-workflows"},
  withdrawConsent: {"method":"DELETE","path":"/api/consents/{id}","needs":"toolgate:manage-users"},
  withdrawInvitation: {"method":"DELETE","path":"/api/invitations/{id}","needs":"toolgate:manage-users"},
  withdrawMyConsent: {"method":"DELETE","path":"/api/me/consents/{id}"},
  withdrawWorkflow: {"method":"DELETE","path":"/api/workflows/{id}/mcp-exposure","needs":"toolgate:expose-workflows"},
};
