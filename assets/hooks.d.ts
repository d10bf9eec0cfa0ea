// What a Toolgate hook is given, and what it returns. Keep this file beside your scripts, and start each with:
//
//   /// <reference path="hooks.d.ts" />
//   /** @type {Toolgate.CallToolHook} */
//   exports.onEvent = async (event) => ({ verdict: "allow" });

declare namespace Toolgate {
  type CallToolHook = (event: CallToolEvent) => CallToolResult | Promise<CallToolResult>;
  type ListToolsHook = (event: ListToolsEvent) => ListToolsResult | Promise<ListToolsResult>;

  interface Event {
    user: {
      id: string;
      name: string;
      roles: string[];
      /** Those of an outside issuer's token. */
      claims: Record<string, unknown>;
    };
    tenant: string;
    /** The agent through which a run makes the call, or else null. */
    agent: string | null;
    request: {
      ip: string | null;
      country: string | null;
      /** How the request came, such as "mcp". */
      via: string;
      /** The OAuth client that the token was issued to. */
      client: string | null;
    };
  }

  interface Tool {
    name: string;
    resource: string;
    /** The HTTP method of a REST tool. */
    method: string | null;
    readOnly: boolean;
  }

  interface CallToolEvent extends Event {
    /** Null for an MCP server's prompt or resource, which only a hook with `resources` is run for. */
    tool: Tool | null;
    resource: string;
    /** Already validated. Changing them here has no effect unless they are returned. */
    args: Record<string, any>;
  }

  interface CallToolResult {
    verdict: "allow" | "deny";
    /** Goes on record. With "deny" the caller sees it too. */
    reason?: string;
    /** Replaces all the arguments. Plain data only: give a Date as a string. */
    args?: Record<string, unknown>;
  }

  interface ListToolsEvent extends Event {
    /** The tools that the hook selects and the caller may use. */
    tools: (Tool & { title: string | null; description: string })[];
  }

  interface ListToolsResult {
    /** The tools to keep. Other fields, and names that were not in the event, are ignored. */
    tools: { name: string; title?: string | null; description?: string }[];
  }

  interface FetchOptions {
    method?: string;
    headers?: Record<string, string> | [string, string][];
    body?: string;
  }

  interface FetchResponse {
    status: number;
    ok: boolean;
    headers: { get(name: string): string | null };
    text(): Promise<string>;
    json(): Promise<any>;
  }
}

/** Reaches only the hook's `allowed_hosts`. */
declare function fetch(url: string, options?: Toolgate.FetchOptions): Promise<Toolgate.FetchResponse>;

/** Writes to the Activity. */
interface Console {
  log(...values: unknown[]): void;
  debug(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
}
declare var console: Console;
