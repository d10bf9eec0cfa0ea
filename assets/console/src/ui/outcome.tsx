import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { Badge, type Tone } from "./badge";

/** How each outcome of an Activity is named and coloured. */
export const OUTCOMES: Record<Schemas["Outcome"], { label: string; tone: Tone }> = {
  ok: { label: "OK", tone: "success" },
  denied: { label: "Denied", tone: "warning" },
  not_found: { label: "Not found", tone: "warning" },
  invalid_arguments: { label: "Invalid arguments", tone: "warning" },
  rate_limited: { label: "Rate limited", tone: "warning" },
  approval_rejected: { label: "Rejected", tone: "warning" },
  approval_pending: { label: "Held for approval", tone: "info" },
  step_up_required: { label: "Step-up required", tone: "info" },
  connection_required: { label: "Not connected", tone: "info" },
  input_required: { label: "Input required", tone: "info" },
  upstream_error: { label: "API error", tone: "danger" },
  tool_error: { label: "Tool error", tone: "danger" },
  unavailable: { label: "Unavailable", tone: "danger" },
  unknown: { label: "Unknown", tone: "danger" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  in_progress: { label: "In progress", tone: "neutral" },
};

export function OutcomeBadge({ outcome }: { outcome: Schemas["Outcome"] }): JSX.Element {
  return (
    <Badge dot tone={OUTCOMES[outcome].tone}>
      {OUTCOMES[outcome].label}
    </Badge>
  );
}
