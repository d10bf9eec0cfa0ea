import { prettyJson } from "@/lib";

export interface Client {
  value: string;
  label: string;
  /** Where the snippet goes. */
  steps: string;
  /** Whether it can be given a token, and not only sign in. */
  takesToken: boolean;
  snippet(url: string, headers: { Authorization: string } | undefined): string;
}

export const CLIENTS: [Client, ...Client[]] = [
  {
    value: "claude-code",
    label: "Claude Code",
    steps: "Run this in a terminal.",
    takesToken: true,
    snippet: (url, headers) =>
      `claude mcp add --transport http toolgate ${url}${headers ? ` --header "Authorization: ${headers.Authorization}"` : ""}`,
  },
  {
    value: "cursor",
    label: "Cursor",
    steps: "Add this to ~/.cursor/mcp.json.",
    takesToken: true,
    snippet: (url, headers) => prettyJson({ mcpServers: { toolgate: { url, headers } } }),
  },
  {
    value: "vs-code",
    label: "VS Code",
    steps: "Run “MCP: Open User Configuration” from the command palette, and add this.",
    takesToken: true,
    snippet: (url, headers) => prettyJson({ servers: { toolgate: { type: "http", url, headers } } }),
  },
  {
    value: "chatgpt",
    label: "ChatGPT",
    steps:
      "In ChatGPT's settings, add a custom MCP server (it may need developer mode) with this address, and choose OAuth.",
    takesToken: false,
    snippet: (url) => url,
  },
  {
    value: "json",
    label: "JSON",
    steps: "Most other clients take this, for a server that speaks Streamable HTTP.",
    takesToken: true,
    snippet: (url, headers) => prettyJson({ mcpServers: { toolgate: { type: "http", url, headers } } }),
  },
];
