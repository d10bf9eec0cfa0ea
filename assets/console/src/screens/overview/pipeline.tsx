// The path of every call, with how many reached each stage and what became of the rest.
import { Braces, Code, EyeOff, KeyRound, ListChecks, type LucideIcon, Server, ShieldCheck } from "lucide-preact";
import type { JSX } from "preact";
import { formatCompact } from "@/lib";
import { Card, OUTCOMES } from "@/ui";
import { activityOf, type Outcome, type OverviewProps } from "./calls";

interface Stage {
  name: string;
  icon: LucideIcon;
  /** The outcomes that end a call here, each with its word. */
  exits: Partial<Record<Outcome, string>>;
}

const STAGES: Stage[] = [
  { name: "Access", icon: KeyRound, exits: { not_found: "not found" } },
  { name: "Arguments", icon: Braces, exits: { invalid_arguments: "invalid" } },
  {
    name: "Policies",
    icon: ShieldCheck,
    exits: { denied: "denied", rate_limited: "rate limited", step_up_required: "step-up" },
  },
  { name: "Hooks", icon: Code, exits: { denied: "denied" } },
  { name: "Approval", icon: ListChecks, exits: { approval_pending: "held", approval_rejected: "rejected" } },
  {
    name: "Your APIs",
    icon: Server,
    exits: {
      upstream_error: "failed",
      tool_error: "tool error",
      connection_required: "not connected",
      input_required: "asked back",
      unavailable: "unavailable",
      cancelled: "cancelled",
      unknown: "unknown",
    },
  },
  { name: "Masking", icon: EyeOff, exits: {} },
];

export function Pipeline({ overview }: OverviewProps): JSX.Element {
  const { total, deniedByHooks, masked } = overview;
  const endedAt = (stage: Stage, outcome: Outcome): number => {
    const count = total.outcomes[outcome] ?? 0;
    if (outcome !== "denied") return count;
    return stage.name === "Hooks" ? deniedByHooks : count - deniedByHooks;
  };
  const height = (count: number): string => `${total.calls > 0 ? (count / total.calls) * 100 : 0}%`;
  let left = total.calls;
  const draw = (stage: Stage): JSX.Element => {
    const exits = (Object.entries(stage.exits) as [Outcome, string][])
      .map(([outcome, word]) => ({ outcome, word, count: endedAt(stage, outcome) }))
      .filter(({ count }) => count > 0);
    const reached = left;
    for (const { count } of exits) left -= count;
    return (
      <li key={stage.name}>
        <span class="row muted">
          <stage.icon />
          {stage.name}
        </span>
        <span class="overview-reached">{formatCompact(reached)}</span>
        <span class="overview-flow" style={{ "--in": height(reached), "--out": height(left) }} />
        {exits.map(({ outcome, word, count }) => (
          <a
            key={outcome}
            class={`toned small tone-${OUTCOMES[outcome].tone}`}
            href={activityOf(overview, { outcome })}
          >
            {formatCompact(count)} {word}
          </a>
        ))}
        {stage.name === "Masking" && masked > 0 && (
          <span class="toned small tone-accent">{formatCompact(masked)} masked</span>
        )}
      </li>
    );
  };
  return (
    <Card
      title="Pipeline"
      actions={<span class="muted small">Calls that reached each stage, and those that ended there</span>}
    >
      <ol class="overview-pipeline">{STAGES.map(draw)}</ol>
    </Card>
  );
}
