import type { Schemas } from "@/api";

export type Outcome = Schemas["Outcome"];

export interface OverviewProps {
  overview: Schemas["Overview"];
}

export const DENIED: Outcome[] = ["not_found", "invalid_arguments", "denied", "rate_limited", "approval_rejected"];
export const HELD: Outcome[] = ["approval_pending", "step_up_required", "connection_required", "input_required"];
export const FAILED: Outcome[] = ["upstream_error", "tool_error", "unavailable", "unknown", "cancelled"];

export const countOf = (period: Schemas["CallPeriod"], outcomes: Outcome[]): number =>
  outcomes.reduce((sum, outcome) => sum + (period.outcomes[outcome] ?? 0), 0);

/** The calls behind a figure. */
export const activityOf = ({ total }: Schemas["Overview"], filter: Record<string, string> = {}): string =>
  `/activity?${new URLSearchParams({ kind: "call", ...filter, since: total.start })}`;
