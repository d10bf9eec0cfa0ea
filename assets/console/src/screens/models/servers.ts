// The servers that people start from, and what each needs.
import type { Draft } from "@/ui";

export interface Server {
  label: string;
  fields: Required<Pick<Draft<"Model">, "provider" | "baseUrl">>;
  /** Tells a base URL of it. */
  url: RegExp;
  hint: string;
}

// biome-ignore format: one line for each server
export const SERVERS: Server[] = [
  { label: "Anthropic", fields: { provider: "anthropic", baseUrl: "" }, url: /^/, hint: "Leave it empty for Anthropic's own API." },
  { label: "OpenAI", fields: { provider: "openai", baseUrl: "" }, url: /^$|api\.openai\.com/, hint: "Leave it empty for OpenAI's own API." },
  { label: "Gemini", fields: { provider: "openai", baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai" }, url: /googleapis\.com/, hint: "Gemini's OpenAI-compatible endpoint." },
  { label: "Azure OpenAI", fields: { provider: "openai", baseUrl: "https://YOUR-RESOURCE.openai.azure.com/openai/v1" }, url: /\.azure\.com/, hint: "Put in your resource's name. The model is your deployment's name." },
  { label: "Ollama", fields: { provider: "openai", baseUrl: "http://127.0.0.1:11434/v1" }, url: /:11434/, hint: "As Toolgate reaches it, ending in /v1." },
  { label: "OpenAI-compatible", fields: { provider: "openai", baseUrl: "http://127.0.0.1:8000/v1" }, url: /^/, hint: "vLLM, llama.cpp or any other, mostly ending in /v1." },
];

export const serverOf = ({ provider, baseUrl }: Pick<Draft<"Model">, "provider" | "baseUrl">): Server | undefined =>
  SERVERS.find(({ fields, url }) => fields.provider === provider && url.test(baseUrl ?? ""));
