import { Ban, Fingerprint, Gauge, UserCheck } from "lucide-preact";
import type { Draft, Option, Tone } from "@/ui";

export type Policy = Draft<"Policy">;

export const ACTIONS: Record<Policy["action"], Omit<Option<string>, "value"> & { tone: Tone }> = {
  approval: { label: "Ask for approval", icon: UserCheck, tone: "accent", description: "It waits for a person’s yes." },
  deny: { label: "Deny", icon: Ban, tone: "danger", description: "Refused, with a message." },
  rate_limit: { label: "Limit the rate", icon: Gauge, tone: "info", description: "So many calls in a period." },
  step_up: { label: "Step up", icon: Fingerprint, tone: "warning", description: "The user signs in again." },
};

/** The API refuses the settings of any action but the chosen one. */
export const NO_SETTINGS = { flow: null, limit: null, periodSeconds: null, per: null, maxAgeSeconds: null, acr: null };
