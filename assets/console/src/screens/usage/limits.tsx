import { Gauge } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { can, type Schemas, useList } from "@/api";
import { classes, formatCompact, formatCost, formatPercent } from "@/lib";
import {
  Badges,
  BarList,
  ChoiceField,
  type Draft,
  Entries,
  type Entry,
  type FormOf,
  NumberField,
  Section,
  SelectField,
  TagsField,
  TextField,
} from "@/ui";

const NEARLY_USED_UP = 0.8;

type Limit = Entry<"UsageLimit">;
type Holder = Schemas["UsageGroup"];

function allowance({ maxTokens, maxCost, per, each }: Limit): string {
  const amounts = [maxCost != null && formatCost(maxCost), maxTokens != null && `${formatCompact(maxTokens)} tokens`];
  return `${amounts.filter(Boolean).join(" or ")} a ${per}${each === "tenant" ? "" : `, each ${each}`}`;
}

/** How much of its allowance a holder has used, by whichever amount is nearer its end. */
function shareOf({ maxTokens, maxCost }: Limit, { inputTokens, outputTokens, cost }: Holder): number {
  const share = (used: number, most: number | null | undefined): number => (most == null ? 0 : most ? used / most : 1);
  return Math.max(share(inputTokens + outputTokens, maxTokens), share(cost, maxCost));
}

function LimitFields({ form, isNew }: { form: FormOf<Draft<"UsageLimit">>; isNew: boolean }): JSX.Element {
  const names = (things: { name: string }[] | undefined) => things?.map(({ name }) => name);
  const known = {
    models: names(useList("listModels", can("listModels") && {}).data),
    workflows: names(useList("listWorkflows", can("listWorkflows") && {}).data),
    agents: names(useList("listAgents", can("listAgents") && {}).data),
    users: names(useList("listUsers", can("listUsers") && {}).data),
  };
  const narrowing = (label: string, field: keyof typeof known): JSX.Element => (
    <TagsField
      label={label}
      placeholder="All"
      suggestions={known[field]}
      annotate={(name) => (known[field]?.includes(name) === false ? { text: "unknown", tone: "warning" } : undefined)}
      {...form.bind(field)}
    />
  );
  return (
    <>
      <TextField label="Name" required autofocus={isNew} placeholder="Monthly budget" {...form.bind("name")} />
      <ChoiceField
        label="Period"
        options={[
          { value: "run", label: "Per run", description: "Or chat turn." },
          { value: "day", label: "Per day", description: "In UTC." },
          { value: "month", label: "Per month", description: "From the 1st." },
        ]}
        {...form.bind("per")}
      />
      <div class="columns">
        <NumberField label="Most cost" unit="$" min={0} step="any" placeholder="No limit" {...form.bind("maxCost")} />
        <NumberField label="Most tokens" unit="tokens" min={0} placeholder="No limit" {...form.bind("maxTokens")} />
      </div>
      <SelectField
        label="Allowance"
        options={[
          { value: "tenant", label: "One for everyone together" },
          { value: "user", label: "One for each user" },
          { value: "workflow", label: "One for each workflow" },
          { value: "agent", label: "One for each agent" },
          { value: "model", label: "One for each model" },
        ]}
        {...form.bind("each")}
      />
      <Section title="What counts">
        <div class="columns">
          {narrowing("Models", "models")}
          {narrowing("Workflows", "workflows")}
          {narrowing("Agents", "agents")}
          {narrowing("Users", "users")}
        </div>
      </Section>
    </>
  );
}

export function Limits(props: { path: string[]; description: string; tabs: ComponentChildren }): JSX.Element {
  const standings = useList("listUsageStandings", {}, { every: 15_000 }).data;
  const shares = (limit: Limit) =>
    standings
      ?.find(({ limitId }) => limitId === limit.id)
      ?.holders.map((holder) => ({
        label: limit.each === "tenant" ? "Everyone" : holder.key,
        value: shareOf(limit, holder),
      }));
  const used = (limit: Limit): JSX.Element => {
    const values = shares(limit)?.map(({ value }) => value);
    if (!values) return <span class="muted">—</span>;
    const share = Math.max(0, ...values);
    return (
      <span class="row">
        <span class={classes("usage-meter grow", share >= NEARLY_USED_UP && "high")} style={{ "--share": share }} />
        <span class="usage-figure number muted">{formatPercent(share, 1)}</span>
      </span>
    );
  };
  const counted = ({ models = [], workflows = [], agents = [], users = [] }: Limit): JSX.Element => (
    <Badges max={2} none="Everything" items={[...models, ...workflows, ...agents, ...users]} />
  );
  return (
    <Entries
      kind="UsageLimit"
      list="listUsageLimits"
      noun="limit"
      base="/usage/limits"
      path={props.path}
      title="Usage"
      description={props.description}
      above={props.tabs}
      icon={Gauge}
      pitch="Cap the tokens or the cost of a run, a day or a month. Work that would pass a limit stops, and says why."
      blank={{ name: "", per: "month", each: "tenant" }}
      consequence="What it holds back can run again at once."
      columns={[
        { title: "Allows", width: "28%", cell: allowance },
        { title: "Counts", secondary: true, cell: counted },
        { title: "Used", width: "180px", cell: used },
      ]}
    >
      {(form, limit) => (
        <>
          <LimitFields form={form} isNew={!limit} />
          {limit && limit.per !== "run" && (
            <Section title={limit.per === "day" ? "Used today" : "Used this month"}>
              <BarList items={shares(limit) ?? []} format={(share) => formatPercent(share, 1)} />
            </Section>
          )}
        </>
      )}
    </Entries>
  );
}
