// How the entries of a timeline read.
import {
  Braces,
  CircleDot,
  GitBranch,
  ListOrdered,
  type LucideIcon,
  MessageSquare,
  ShieldCheck,
  Sparkles,
  Wrench,
} from "lucide-preact";
import type { Schemas } from "@/api";
import { formatCompact, formatCost } from "@/lib";
import type { Tone } from "@/ui";
import type { Entry } from "./live";

export const ENTRY_STATES: Record<Entry["state"], { label: string; tone: Tone }> = {
  running: { label: "Running", tone: "info" },
  sent: { label: "Sent", tone: "info" },
  waiting: { label: "Waiting", tone: "warning" },
  done: { label: "Done", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  skipped: { label: "Skipped", tone: "neutral" },
  unknown: { label: "Unknown", tone: "warning" },
  stopped: { label: "Stopped", tone: "neutral" },
};

const STEP_ICONS: Record<string, LucideIcon> = { deterministic: ListOrdered, script: Braces, model: Sparkles };
const EFFECTS: Record<string, { title: string; icon: LucideIcon }> = {
  prompt: { title: "Prompt", icon: MessageSquare },
  model: { title: "Model turn", icon: Sparkles },
  confirmation: { title: "Confirmation", icon: ShieldCheck },
  "child run": { title: "Child run", icon: GitBranch },
};

export function describe({ kind, name, step, item }: Entry): { title: string; icon: LucideIcon; isTool?: boolean } {
  if (kind === "step") return { title: item == null ? step : `Item ${item + 1}`, icon: STEP_ICONS[name] ?? CircleDot };
  return (kind === "effect" && EFFECTS[name]) || { title: name, icon: Wrench, isTool: true };
}

/** What is kept of one request to a model. */
export interface Turn {
  reply: {
    model: string;
    usage: Schemas["Usage"];
    said: { text: string; calls: { id: string; name: string; arguments: string }[] };
  };
  withheld: string[];
}

export const turnOf = ({ kind, name, output }: Entry): Turn | undefined =>
  kind === "effect" && name === "model" ? ((output ?? undefined) as Turn | undefined) : undefined;

export function formatUsage({ inputTokens, outputTokens, cost }: Schemas["Usage"]): string {
  return `${formatCompact(inputTokens + outputTokens)} tokens${cost > 0 ? ` · ${formatCost(cost)}` : ""}`;
}
