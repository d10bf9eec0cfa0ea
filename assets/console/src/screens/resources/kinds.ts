import { Blocks, FileJson, Hexagon, type LucideIcon, Settings } from "lucide-preact";
import type { Draft, Entry } from "@/ui";

export type Resource = Entry<"Resource">;
export type ResourceDraft = Draft<"Resource">;
export type Kind = Resource["kind"];
export type Auth = NonNullable<Resource["auth"]>;

export const KINDS: Record<Kind, { label: string; icon: LucideIcon; description: string }> = {
  openapi: { label: "OpenAPI", icon: FileJson, description: "Any described REST API." },
  graphql: { label: "GraphQL", icon: Hexagon, description: "Its queries and mutations." },
  mcp: { label: "MCP server", icon: Blocks, description: "Its tools and prompts." },
  platform: { label: "Toolgate", icon: Settings, description: "This server’s own API." },
};

export const AUTHS: Record<Auth, { label: string; description: string }> = {
  none: { label: "A fixed key, or nothing", description: "The same headers with every call." },
  exchange: { label: "A token for each user", description: "Short-lived, from Toolgate or your issuer." },
  client_credentials: { label: "Client credentials", description: "One token from the API’s OAuth server." },
  user_oauth: { label: "People’s own accounts", description: "Each person connects theirs." },
};

export const optionsOf = <T extends string, About>(all: Record<T, About>): (About & { value: T })[] =>
  (Object.keys(all) as T[]).map((value) => ({ ...all[value], value }));

export const addressOf = ({ kind, baseUrl, path, spec, command }: Resource): string =>
  kind === "platform"
    ? "This server"
    : baseUrl
      ? baseUrl + (path ?? "")
      : (command ?? spec ?? "An uploaded description");

export const needsUpload = ({ kind, spec }: Resource): boolean => kind === "openapi" && !spec;
