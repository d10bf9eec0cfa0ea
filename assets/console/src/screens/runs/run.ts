import type { Schemas } from "@/api";
import { formatDuration, sentenceCase } from "@/lib";

export type Run = Schemas["Run"];

const WAYS: Partial<Record<Run["via"], string>> = { mcp: "MCP", api: "API" };

export const hasEnded = ({ state }: Run): boolean => ["Completed", "Failed", "Cancelled"].includes(state);

/** Up to now, if there is no end yet. */
export const timeBetween = (start: string, end: string | null | undefined): number =>
  Math.max(0, (end ? Date.parse(end) : Date.now()) - Date.parse(start));

export function formatElapsed(start: string | null | undefined, end: string | null | undefined): string {
  if (!start) return "—";
  const milliseconds = timeBetween(start, end);
  return milliseconds < 1 ? "< 1 ms" : formatDuration(milliseconds);
}

export const wayOf = (run: Run): string => (run.parentId ? "Parent run" : (WAYS[run.via] ?? sentenceCase(run.via)));
