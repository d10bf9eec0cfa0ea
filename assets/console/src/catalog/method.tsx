import type { JSX } from "preact";

const TONES: Record<string, string> = {
  GET: "info",
  POST: "success",
  PUT: "warning",
  PATCH: "warning",
  DELETE: "danger",
};

interface Called {
  /** Empty for a workflow's tool. */
  resourceId?: string;
  method?: string | null;
  path?: string | null;
  sourceName: string;
}

/** How a tool reaches its API: a method and a path, a GraphQL field, or an MCP server's own tool. */
export function RequestLine({ tool: { resourceId, method, path, sourceName } }: { tool: Called }): JSX.Element {
  if (resourceId === "") return <span class="muted">Workflows</span>;
  const graphql = method === "GET" ? "QUERY" : "MUTATE";
  return (
    <span class="row mono request-line">
      <span class={`method tone-${TONES[method ?? ""] ?? "neutral"}`}>{path ? method : method ? graphql : "TOOL"}</span>
      <span class="truncate muted">{path ?? sourceName}</span>
    </span>
  );
}
