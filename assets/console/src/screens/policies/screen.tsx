import { ShieldCheck } from "lucide-preact";
import type { JSX } from "preact";
import { selectionColumn, selectionInAddress, UnmatchedPatterns } from "@/catalog";
import type { ScreenProps } from "@/lib";
import { Badge, Entries, type Entry, formatSeconds } from "@/ui";
import { ACTIONS } from "./actions";
import { PolicyFields } from "./fields";

export default function Policies({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Policy"
      list="listPolicies"
      noun="policy"
      base="/policies"
      path={path}
      title="Policies"
      description="Conditions on a call that deny it, limit it, or make it wait for a person. The strictest applies first."
      icon={ShieldCheck}
      pitch="Have a manager approve expenses over $1,000, or stop deletions outside office hours."
      blank={{ name: "", action: "approval", ...selectionInAddress() }}
      consequence="The calls that it stops go through from the next one on."
      above={<UnmatchedPatterns kind="policy" />}
      wide
      columns={[
        { ...selectionColumn, secondary: true },
        {
          title: "When",
          secondary: true,
          cell: ({ when }) =>
            when ? (
              <span class="mono small" title={when}>
                {when}
              </span>
            ) : (
              <span class="muted">Always</span>
            ),
        },
        {
          title: "Then",
          width: "210px",
          sortBy: (policy) => policy.action,
          cell: (policy) => <Action policy={policy} />,
        },
      ]}
    >
      {(form, entry) => <PolicyFields form={form} tenant={entry?.tenant} />}
    </Entries>
  );
}

function Action({ policy }: { policy: Entry<"Policy"> }): JSX.Element {
  const { label, icon, tone } = ACTIONS[policy.action];
  const detailed: Partial<Record<string, string>> = {
    approval: `Ask ${policy.flow}`,
    rate_limit: `${policy.limit} in ${formatSeconds(policy.periodSeconds ?? 60)}`,
  };
  const isEnforced = policy.mode !== "record";
  return (
    <Badge icon={icon} tone={isEnforced ? tone : "neutral"}>
      {detailed[policy.action] ?? label}
      {isEnforced ? "" : " (records only)"}
    </Badge>
  );
}
