-- The current schema of both database files. Times are microseconds since 1970, in UTC.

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
    original_name TEXT NOT NULL,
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

-- The latest import of each resource, and any change that waits for review.
CREATE TABLE imports (
    resource_id TEXT PRIMARY KEY REFERENCES entries (id),
    imported_at INTEGER NOT NULL,
    inputs      TEXT NOT NULL, -- JSON: digests of what was read, to skip an import that would change nothing
    notes       TEXT NOT NULL, -- JSON: skipped operations and warnings
    pending     TEXT           -- JSON: newer definitions that nobody has reviewed
) STRICT;

-- The keys that tokens are signed with. One signs; the others only verify, until they expire.
CREATE TABLE signing_keys (
    id         TEXT PRIMARY KEY, -- the public key's thumbprint
    jwk        TEXT NOT NULL,    -- JSON: the public key
    sealed     BLOB,             -- the private key, destroyed at rotation
    created_at INTEGER NOT NULL,
    expires_at INTEGER
) STRICT;

CREATE TABLE users (
    id         TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL REFERENCES tenants (name),
    name       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (tenant, name)
) STRICT;

CREATE TABLE user_roles (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role    TEXT NOT NULL,
    PRIMARY KEY (user_id, role)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    digest     BLOB NOT NULL UNIQUE, -- SHA-256 of the token
    api        INTEGER NOT NULL,     -- good for /api as well as /mcp
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

-- database: activities.db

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
    duration_us INTEGER NOT NULL
) STRICT;

CREATE INDEX activities_in_progress ON activities (id) WHERE outcome = 'in_progress';

CREATE TABLE activity_details (
    id        INTEGER PRIMARY KEY, -- that of the Activity
    facts     TEXT NOT NULL,       -- JSON: decisions, timings and the rest
    arguments TEXT,
    reply     TEXT
) STRICT;
