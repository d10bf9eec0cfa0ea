-- The current schema of the three database files. Times are microseconds since 1970, in UTC.

-- database: toolgate.db

-- One sealed value, which shows at start whether the key file belongs to this database.
CREATE TABLE key_check (
    sealed BLOB NOT NULL
) STRICT;

-- '*' is not a tenant that anyone belongs to: it owns what all tenants share.
CREATE TABLE tenants (
    name       TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL
) STRICT;

INSERT INTO tenants VALUES ('default', unixepoch() * 1000000), ('*', unixepoch() * 1000000);

-- Everything that can be either declared in the config file or made through the API: resources,
-- access rules, toolsets, roles and issuers. Each is a named JSON document of one kind.
CREATE TABLE entries (
    id            TEXT PRIMARY KEY,
    kind          TEXT NOT NULL,
    tenant        TEXT NOT NULL REFERENCES tenants (name),
    name          TEXT NOT NULL,
    former_names  TEXT NOT NULL,    -- JSON: oldest first
    value         TEXT NOT NULL,    -- JSON, as in the API
    secrets       BLOB,             -- the write-only fields of value, sealed
    declared      INTEGER NOT NULL, -- the config file owns it
    trusted       INTEGER NOT NULL, -- an instance admin supplied its URLs
    version       INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    deleted_at    INTEGER
) STRICT;

CREATE UNIQUE INDEX entries_by_name ON entries (kind, tenant, name) WHERE deleted_at IS NULL;

-- The config file's variables whose values stand in an entry's readable fields, so that an export can name them.
CREATE TABLE config_variables (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE tools (
    id            TEXT PRIMARY KEY,
    resource_id   TEXT NOT NULL REFERENCES entries (id),
    source_name   TEXT NOT NULL,    -- what the resource calls it; imports match on this
    imported_name TEXT NOT NULL,    -- its first name on the wire
    name          TEXT NOT NULL,
    status        TEXT NOT NULL CHECK (status IN ('Active', 'Inactive', 'Deleted')),
    imported      INTEGER NOT NULL, -- 0 if registered by hand
    withdrawn     INTEGER NOT NULL, -- the resource no longer offers it; its edits are kept
    version       INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    edits         TEXT NOT NULL,    -- JSON: what a person changed, laid over the definition
    definition    TEXT NOT NULL,    -- JSON: the reviewed definition
    UNIQUE (resource_id, source_name)
) STRICT;

-- Patterns go on matching a resource's tools, later ones too, under each prefix that it has had.
CREATE TABLE former_prefixes (
    resource_id TEXT NOT NULL REFERENCES entries (id),
    prefix      TEXT NOT NULL,
    PRIMARY KEY (resource_id, prefix)
) STRICT, WITHOUT ROWID;

-- The latest import of each resource, and any change that waits for review.
CREATE TABLE imports (
    resource_id TEXT PRIMARY KEY REFERENCES entries (id),
    imported_at INTEGER NOT NULL,
    inputs      TEXT NOT NULL, -- JSON: digests of what was read, to skip an import that would change nothing
    notes       TEXT NOT NULL, -- JSON: skipped operations and warnings
    pending     TEXT           -- JSON: newer definitions that nobody has reviewed
) STRICT;

-- A workflow's entry is its draft. Its published versions never change, and stay for the runs that used them.
CREATE TABLE workflow_versions (
    workflow_id  TEXT NOT NULL REFERENCES entries (id),
    number       INTEGER NOT NULL,
    note         TEXT NOT NULL,
    published_by TEXT,          -- a user's name; null for the config file
    published_at INTEGER NOT NULL,
    value        TEXT NOT NULL, -- JSON, as in the API
    PRIMARY KEY (workflow_id, number)
) STRICT;

-- Whom each schedule was made to run as, and the last of its times that has been dealt with.
CREATE TABLE schedule_states (
    schedule_id TEXT PRIMARY KEY REFERENCES entries (id),
    user_id     TEXT, -- so that it does not pass to a later user of the same name
    due_at      INTEGER,
    run_id      TEXT,
    problem     TEXT  -- why no run started
) STRICT;
-- Patterns go on matching a workflow's tool under the name that it was first exposed with.
CREATE TABLE first_tool_names (
    workflow_id TEXT PRIMARY KEY REFERENCES entries (id),
    tool_name   TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- What the catalog makes tools of. Only a published workflow can be exposed.
CREATE VIEW exposed_workflows AS
SELECT id, tenant, name,
       'Published'                          AS status,
       coalesce(value ->> 'createdBy', '')  AS creator,
       value ->> '$.expose.toolName'        AS tool_name,
       named.tool_name                      AS first_tool_name,
       value ->> '$.expose.description'     AS description,
       value -> '$.expose.inputs'           AS inputs
FROM first_tool_names AS named JOIN entries ON id = workflow_id
WHERE deleted_at IS NULL AND value ->> 'expose' IS NOT NULL;

-- The keys that tokens are signed with. One signs; the others only verify, until they expire.
CREATE TABLE signing_keys (
    id         TEXT PRIMARY KEY, -- the public key's thumbprint
    jwk        TEXT NOT NULL,    -- JSON: the public key
    sealed     BLOB,             -- the private key, destroyed at rotation
    created_at INTEGER NOT NULL,
    expires_at INTEGER
) STRICT;

-- The account at an ACME authority, and the certificate that it issued with its key.
CREATE TABLE acme (
    id     TEXT PRIMARY KEY, -- the authority's directory, and what this is
    sealed BLOB NOT NULL
) STRICT;

CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    tenant        TEXT NOT NULL REFERENCES tenants (name),
    name          TEXT NOT NULL COLLATE NOCASE,
    kind          TEXT NOT NULL CHECK (kind IN ('person', 'service')),
    disabled      INTEGER NOT NULL DEFAULT 0,
    password_hash TEXT, -- argon2id, as a PHC string
    issuer        TEXT, -- with subject: who they are at an identity provider
    subject       TEXT,
    version       INTEGER NOT NULL DEFAULT 1, -- one more whenever their roles or disabled change
    created_at    INTEGER NOT NULL,
    UNIQUE (tenant, name),
    UNIQUE (tenant, issuer, subject)
) STRICT;

CREATE TABLE user_roles (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role    TEXT NOT NULL,
    mapped  INTEGER NOT NULL, -- it follows an identity provider's claims
    PRIMARY KEY (user_id, role, mapped)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    digest     BLOB NOT NULL UNIQUE, -- SHA-256 of the token
    api        INTEGER NOT NULL,     -- good for /api as well as /mcp
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE INDEX tokens_by_user ON tokens (user_id);

-- Signed-in browsers.
CREATE TABLE sessions (
    id             TEXT PRIMARY KEY,
    user_id        TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    digest         BLOB NOT NULL UNIQUE, -- SHA-256 of the cookie
    authentication TEXT NOT NULL,        -- JSON: when and how they last proved who they are
    expires_at     INTEGER NOT NULL
) STRICT;

CREATE INDEX sessions_by_user ON sessions (user_id);

-- Where each user has signed in from.
CREATE TABLE familiar_networks (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    network TEXT NOT NULL, -- an IPv4 address, or an IPv6 /64
    used_at INTEGER NOT NULL,
    PRIMARY KEY (user_id, network)
) STRICT, WITHOUT ROWID;

-- Single-use links that make an account, or recover one.
CREATE TABLE links (
    id         TEXT PRIMARY KEY,
    digest     BLOB NOT NULL UNIQUE, -- SHA-256 of the link's secret
    purpose    TEXT NOT NULL CHECK (purpose IN ('setup', 'invitation', 'recovery')),
    tenant     TEXT NOT NULL REFERENCES tenants (name),
    name       TEXT NOT NULL,        -- of the account
    roles      TEXT NOT NULL,        -- JSON
    made_by    TEXT,                 -- a principal's id
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE authenticators (
    user_id   TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    secret    BLOB NOT NULL, -- the TOTP key, sealed
    last_step INTEGER        -- of the latest code that was accepted; null until the first confirms the key
) STRICT;

CREATE TABLE recovery_codes (
    user_id TEXT NOT NULL REFERENCES authenticators (user_id) ON DELETE CASCADE,
    digest  BLOB NOT NULL,
    PRIMARY KEY (user_id, digest)
) STRICT, WITHOUT ROWID;

-- People's own accounts at the resources that have auth = "user_oauth".
CREATE TABLE connections (
    resource_id  TEXT NOT NULL REFERENCES entries (id),
    tenant       TEXT NOT NULL,
    owner        TEXT NOT NULL, -- a user's id, or an outside token's issuer#subject
    terms        TEXT NOT NULL, -- a digest of the resource's origin, server and client
    sealed       BLOB NOT NULL, -- the tokens, and where they are refreshed
    connected_at INTEGER NOT NULL,
    PRIMARY KEY (resource_id, tenant, owner)
) STRICT;

-- The clients that Toolgate has registered for itself at those resources' authorization servers.
CREATE TABLE upstream_clients (
    resource_id TEXT PRIMARY KEY REFERENCES entries (id),
    terms       TEXT NOT NULL, -- JSON: the server, and what it was registered for
    client_id   TEXT NOT NULL,
    sealed      BLOB NOT NULL
) STRICT;

CREATE TRIGGER connections_end_with_their_resource AFTER UPDATE OF deleted_at ON entries
WHEN new.deleted_at IS NOT NULL BEGIN
    DELETE FROM connections WHERE resource_id = new.id;
    DELETE FROM upstream_clients WHERE resource_id = new.id;
END;

CREATE TRIGGER connections_end_with_their_user AFTER DELETE ON users BEGIN
    DELETE FROM connections WHERE tenant = old.tenant AND owner IN (old.id, old.issuer || '#' || old.subject || '#' || old.tenant);
END;

-- OAuth clients that have registered themselves.
CREATE TABLE oauth_registrations (
    id            TEXT PRIMARY KEY, -- its client_id
    metadata      TEXT NOT NULL,    -- JSON
    secret_digest BLOB,
    network       TEXT NOT NULL,    -- where the registration came from
    created_at    INTEGER NOT NULL
) STRICT;

CREATE INDEX oauth_registrations_by_network ON oauth_registrations (network, created_at, id);

-- What a user has allowed an OAuth client.
CREATE TABLE oauth_consents (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    client_id   TEXT NOT NULL,
    client_name TEXT NOT NULL,
    destination TEXT NOT NULL, -- the redirect's host; empty for client credentials
    endpoint    TEXT NOT NULL, -- /mcp or /mcp/<toolset>
    scopes      TEXT NOT NULL, -- JSON: a list, or null for all that the user holds
    created_at  INTEGER NOT NULL,
    used_at     INTEGER NOT NULL,
    UNIQUE (user_id, client_id, destination, endpoint)
) STRICT;

CREATE INDEX oauth_consents_by_client ON oauth_consents (client_id);

-- One sign-in of an OAuth client. Its code and refresh tokens are derived from id and generation.
CREATE TABLE oauth_grants (
    id         TEXT PRIMARY KEY,
    consent_id TEXT NOT NULL REFERENCES oauth_consents (id) ON DELETE CASCADE,
    terms      TEXT NOT NULL,    -- JSON: scope, redirect URI, PKCE challenge and DPoP key
    generation INTEGER NOT NULL, -- 0 until the code is redeemed, and one more at each refresh
    renewed_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE INDEX oauth_grants_by_consent ON oauth_grants (consent_id, renewed_at);

-- The consents, grants and access tokens that have ended early. No access token lives longer than an hour.
CREATE TABLE oauth_revocations (
    id         TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER revoke_deleted_consent AFTER DELETE ON oauth_consents BEGIN
    INSERT INTO oauth_revocations VALUES (old.id, unixepoch('now', '+65 minutes') * 1000000);
END;

CREATE TRIGGER revoke_deleted_grant AFTER DELETE ON oauth_grants
WHEN old.generation > 0 AND old.expires_at > unixepoch() * 1000000 BEGIN
    INSERT INTO oauth_revocations VALUES (old.id, unixepoch('now', '+65 minutes') * 1000000);
END;

-- So that a later client of the same name inherits nothing.
CREATE TRIGGER disconnect_deleted_client AFTER UPDATE OF deleted_at ON entries
WHEN new.kind = 'oauth client' AND new.deleted_at IS NOT NULL BEGIN
    DELETE FROM oauth_consents WHERE client_id = new.name;
END;

-- What waits for people's yes or no, and what came of it.
CREATE TABLE approvals (
    id        TEXT PRIMARY KEY,
    kind      TEXT NOT NULL,
    tenant    TEXT NOT NULL,
    requester TEXT NOT NULL, -- a principal's id
    run_id    TEXT,          -- the run that waits for it
    state     TEXT NOT NULL,
    digest    BLOB UNIQUE,   -- of the caller, tool and arguments; null once the outcome is collected
    due_at    INTEGER,       -- its next reminder, timeout or clean-up
    request   TEXT NOT NULL  -- JSON: its flows, and who has decided
) STRICT;

CREATE INDEX approvals_by_state ON approvals (state, tenant, id);
CREATE INDEX approvals_by_run ON approvals (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX approvals_by_due_time ON approvals (due_at);

CREATE TABLE approval_contents (
    approval_id TEXT NOT NULL REFERENCES approvals (id) ON DELETE CASCADE,
    part        TEXT NOT NULL CHECK (part IN ('subject', 'answer')),
    sealed      BLOB NOT NULL, -- the call with its arguments, or its masked result
    PRIMARY KEY (approval_id, part)
) STRICT;

-- The runs that have yet to hear that a request of theirs was decided.
CREATE TABLE wake_ups (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL
) STRICT;

-- Notices that have yet to be delivered.
CREATE TABLE outbox (
    id       TEXT PRIMARY KEY,
    topic    TEXT NOT NULL, -- the id of what it is about
    failures INTEGER NOT NULL,
    due_at   INTEGER NOT NULL,
    sealed   BLOB NOT NULL  -- the recipient and the notice
) STRICT;

CREATE INDEX outbox_by_topic ON outbox (topic);
CREATE INDEX outbox_by_due_time ON outbox (due_at);

-- What models were used for, per day in UTC. A request is added at its estimate before it is sent, and
-- corrected when it ends. Models, agents and workflows are names; a cost is in billionths.
CREATE TABLE usage_by_day (
    tenant        TEXT NOT NULL REFERENCES tenants (name),
    day           TEXT NOT NULL,
    model         TEXT NOT NULL,
    user_id       TEXT NOT NULL,
    user          TEXT NOT NULL,
    agent         TEXT NOT NULL,
    workflow      TEXT NOT NULL,
    requests      INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          INTEGER NOT NULL,
    PRIMARY KEY (tenant, day, model, user_id, agent, workflow)
) STRICT, WITHOUT ROWID;

-- The same, per run.
CREATE TABLE usage_by_run (
    run           TEXT NOT NULL,
    root_run      TEXT NOT NULL, -- the run that it descends from, or itself
    tenant        TEXT NOT NULL REFERENCES tenants (name),
    day           TEXT NOT NULL,
    model         TEXT NOT NULL,
    user_id       TEXT NOT NULL,
    user          TEXT NOT NULL,
    agent         TEXT NOT NULL,
    workflow      TEXT NOT NULL,
    requests      INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          INTEGER NOT NULL,
    PRIMARY KEY (run, day, model, agent)
) STRICT, WITHOUT ROWID;

CREATE INDEX usage_by_root_run ON usage_by_run (root_run, tenant, day);
CREATE INDEX usage_of_runs_by_day ON usage_by_run (tenant, day);

-- Chats. Each of their turns is a run.
CREATE TABLE conversations (
    id           TEXT PRIMARY KEY,
    tenant       TEXT NOT NULL,
    user_id      TEXT NOT NULL, -- a principal's id; empty once they have been deleted
    assistant_id TEXT NOT NULL,
    title        BLOB,          -- sealed
    created_at   INTEGER NOT NULL,
    updated_at   INTEGER NOT NULL
) STRICT;

CREATE INDEX conversations_by_user ON conversations (tenant, user_id, updated_at);

-- Their turns are in another database, so they are only marked here.
CREATE TRIGGER conversations_lose_their_user AFTER DELETE ON users BEGIN
    UPDATE conversations SET user_id = ''
    WHERE tenant = old.tenant AND user_id IN (old.id, old.issuer || '#' || old.subject || '#' || old.tenant);
END;

-- What was said in each turn.
CREATE TABLE transcripts (
    run_id          TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    sealed          BLOB NOT NULL
) STRICT;

CREATE INDEX transcripts_by_conversation ON transcripts (conversation_id, run_id);

-- Results that models see as a preview and a handle.
CREATE TABLE large_results (
    owner  TEXT NOT NULL, -- the id of a run or a conversation
    handle TEXT NOT NULL,
    labels TEXT NOT NULL, -- JSON
    sealed BLOB NOT NULL,
    PRIMARY KEY (owner, handle)
) STRICT;

-- database: runs.db

-- Ids sort by time. The other indexes are partial, so that a run which ends at once costs little.
CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    tenant          TEXT NOT NULL,
    workflow_id     TEXT NOT NULL,
    conversation_id TEXT,
    user_id         TEXT NOT NULL,    -- a principal's id
    parent_id       TEXT,
    request_key     BLOB,             -- a digest of the user, the workflow and the caller's idempotency key
    state           TEXT NOT NULL,
    revision        INTEGER NOT NULL, -- one more with each change, so that no wake-up is lost
    due_at          INTEGER,          -- 0 if it can go on now; null if it has ended or waits for someone
    ended_at        INTEGER,
    sealed          BLOB NOT NULL     -- the whole run, which the other columns repeat parts of
) STRICT;

CREATE UNIQUE INDEX runs_by_request ON runs (request_key) WHERE request_key IS NOT NULL;
CREATE INDEX runs_by_due_time ON runs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX runs_by_conversation ON runs (conversation_id) WHERE conversation_id IS NOT NULL;
CREATE INDEX runs_by_workflow ON runs (workflow_id, id) WHERE conversation_id IS NULL;
CREATE INDEX runs_by_user ON runs (user_id, id) WHERE conversation_id IS NULL;
CREATE INDEX stopped_runs ON runs (state, id) WHERE state IN ('Failed', 'Cancelled');
CREATE INDEX waiting_runs ON runs (tenant, user_id) WHERE state GLOB 'Waiting*';

-- All that each run has done. Rows are only added: a run's first is what it was started with, and each later one
-- replaces any before it that has the same key.
CREATE TABLE journal (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL,
    key    TEXT NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

CREATE INDEX journal_by_run ON journal (run_id);

-- database: activities.db

-- How far each of the log's followers has come.
CREATE TABLE log_positions (
    follower   TEXT PRIMARY KEY,
    after_id   INTEGER NOT NULL,
    unfinished TEXT NOT NULL -- JSON: the ids up to there that were in progress, and are read again when they end
) STRICT;

INSERT INTO log_positions VALUES ('stream', 0, '[]'), ('totals', 0, '[]');

-- What searches filter on. The rows are narrow so that a scan of a million stays quick.
CREATE TABLE activities (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL,
    tenant      TEXT NOT NULL,
    kind        TEXT NOT NULL,
    action      TEXT NOT NULL,
    user        TEXT NOT NULL,
    client      TEXT,
    resource    TEXT,
    tool        TEXT,
    outcome     TEXT NOT NULL,
    duration_us INTEGER NOT NULL,
    masked      INTEGER NOT NULL DEFAULT FALSE, -- these two repeat the decisions, for the totals
    denied_by   TEXT                            -- a stage
) STRICT;

CREATE INDEX activities_in_progress ON activities (id) WHERE outcome = 'in_progress';

CREATE TABLE activity_details (
    id        INTEGER PRIMARY KEY, -- that of the Activity
    facts     TEXT NOT NULL,       -- JSON: decisions, timings and the rest
    arguments TEXT,
    reply     TEXT
) STRICT;

-- Calls added up by the minute, hour and day, for the overview. They outlast the Activities that they count.
CREATE TABLE call_totals (
    seconds INTEGER NOT NULL, -- the length of the period
    start   INTEGER NOT NULL, -- in seconds since 1970
    tenant  TEXT NOT NULL,
    sums    TEXT NOT NULL,    -- JSON
    PRIMARY KEY (seconds, start, tenant)
) STRICT;
