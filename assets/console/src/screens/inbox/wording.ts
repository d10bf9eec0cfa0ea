import { CircleHelp, type LucideIcon, ShieldQuestion, Sparkles } from "lucide-preact";
import type { Schemas } from "@/api";
import type { Tone } from "@/ui";

export type Approval = Schemas["Approval"];

export const KINDS: Record<Approval["kind"], { label: string; icon: LucideIcon; yes: string; no: string }> = {
  call: { label: "Approval", icon: ShieldQuestion, yes: "Approve", no: "Reject" },
  confirmation: { label: "Confirmation", icon: Sparkles, yes: "Confirm", no: "Reject" },
  question: { label: "Question", icon: CircleHelp, yes: "Send answer", no: "Decline" },
};

export const STATES: Record<Approval["state"], { label: string; tone: Tone; meaning?: string }> = {
  pending: { label: "Waiting", tone: "warning" },
  approved: { label: "Approved", tone: "info", meaning: "The call is about to run." },
  running: { label: "Running", tone: "info", meaning: "It was approved, and the call is running." },
  done: { label: "Done", tone: "success" },
  refused: {
    label: "Stopped",
    tone: "danger",
    meaning: "It was approved, and then stopped by a check that it had passed before.",
  },
  unknown: {
    label: "Outcome unknown",
    tone: "danger",
    meaning:
      "The server stopped while the call ran. Look in the API for whether it took effect; Toolgate will not repeat it.",
  },
  rejected: { label: "Rejected", tone: "danger" },
  expired: { label: "Expired", tone: "neutral", meaning: "Nobody decided in time." },
  cancelled: { label: "Withdrawn", tone: "neutral", meaning: "The caller no longer needs it." },
};

export const titleOf = ({ question, tool }: Approval): string => question ?? tool;

/** Who asks, and through what. */
export const originOf = ({ requester, run, client }: Approval): string =>
  run ? `${run.title}, for ${requester}` : client ? `${requester}, from ${client}` : requester;

export const policiesOf = ({ flows }: Approval) => flows.flatMap((flow) => flow.policies);
