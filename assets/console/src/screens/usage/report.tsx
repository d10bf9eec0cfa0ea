import { ChartColumn, X } from "lucide-preact";
import type { JSX } from "preact";
import { can, type Schemas, useQuery } from "@/api";
import {
  formatCompact,
  formatCost,
  formatNumber,
  formatPercent,
  sentenceCase,
  useAddress,
  useParam,
  withParams,
} from "@/lib";
import { Button, Card, type Column, Empty, Loaded, Section, Stat, Table, Tabs, TimeChart } from "@/ui";

const DAY = 86_400_000;
const RANGES = ["7", "30", "90"];
const GROUPINGS = ["model", "workflow", "agent", "user", "run"] as const;

type Group = Schemas["UsageGroup"];
type Amounts = Schemas["Usage"];

const tokensOf = ({ inputTokens, outputTokens }: Amounts): number => inputTokens + outputTokens;

/** The last days in UTC, as the server counts them, oldest first. */
const lastDays = (count: number): string[] =>
  Array.from({ length: count }, (_, at) => new Date(Date.now() - (count - 1 - at) * DAY).toISOString().slice(0, 10));

function Charts({ days, groups, isPriced }: { days: string[]; groups: Group[]; isPriced: boolean }): JSX.Element {
  const each = (field: keyof Amounts): number[] =>
    days.map((day) => groups.find(({ key }) => key === day)?.[field] ?? 0);
  // Without a zone, so that each bar keeps its date wherever it is seen.
  const times = days.map((day) => `${day}T12:00`);
  const tokens = [
    { name: "Input", values: each("inputTokens") },
    { name: "Output", values: each("outputTokens") },
  ];
  const cost = [{ name: "Cost", values: each("cost"), colour: "var(--series-5)" }];
  return (
    <div class="columns" style={{ "--min": "380px" }}>
      <Card title="Tokens">
        <TimeChart label="Tokens per day" times={times} series={tokens} />
      </Card>
      {isPriced && (
        <Card title="Cost">
          <TimeChart label="Cost per day" times={times} series={cost} format={formatCost} />
        </Card>
      )}
    </div>
  );
}

function Breakdown({ query, total }: { query: object; total: Amounts }): JSX.Element {
  const [chosen, setChosen] = useParam("by", "model");
  const by = GROUPINGS.find((grouping) => grouping === chosen) ?? "model";
  const report = useQuery("getUsage", { query: { ...query, groupBy: by } });
  const amount = (title: string, field: keyof Amounts, format = formatNumber): Column<Group> => ({
    title,
    width: "120px",
    align: "right",
    secondary: field !== "cost",
    sortBy: (group) => group[field],
    cell: (group) => <span class="number">{format(group[field])}</span>,
  });
  const weight = (amounts: Amounts): number => (total.cost > 0 ? amounts.cost : tokensOf(amounts));
  const columns: Column<Group>[] = [
    {
      title: sentenceCase(by),
      sortBy: ({ key }) => key,
      cell: ({ key }) =>
        key ? <span class={by === "run" ? "mono" : ""}>{key}</span> : <span class="muted">No {by}</span>,
    },
    {
      title: "Share",
      width: "170px",
      secondary: true,
      cell: (group) => (
        <span class="row">
          <span class="usage-meter grow" style={{ "--share": weight(group) / weight(total) }} />
          <span class="usage-figure number muted">{formatPercent(weight(group), weight(total))}</span>
        </span>
      ),
    },
    amount("Requests", "requests"),
    amount("Input tokens", "inputTokens"),
    amount("Output tokens", "outputTokens"),
    amount("Cost", "cost", formatCost),
  ];
  const tabs = GROUPINGS.map((value) => ({ value, label: sentenceCase(value) }));
  return (
    <Section
      title="Breakdown"
      actions={<Tabs label="Group by" segmented tabs={tabs} value={by} onChange={setChosen} />}
    >
      <Loaded query={report}>
        {({ items }) => (
          <Table
            label={`Usage by ${by}`}
            columns={columns}
            rows={items}
            rowKey={({ key }) => key}
            href={({ key }) => (key ? withParams({ [by]: key }) : undefined)}
          />
        )}
      </Loaded>
    </Section>
  );
}

export function Report(): JSX.Element {
  const [range, setRange] = useParam("days", "30");
  const days = lastDays(RANGES.includes(range) ? Number(range) : 30);
  const { searchParams } = useAddress();
  const filters = GROUPINGS.map((name) => [name, searchParams.get(name)] as const).filter(([, value]) => value);
  const query = { from: days[0], ...Object.fromEntries(filters) };
  const daily = useQuery("getUsage", { query: { ...query, groupBy: "day" } }, { keep: true, every: 15_000 });
  const tabs = RANGES.map((value) => ({ value, label: `${value} days` }));
  const toModels = can("listModels") && filters.length === 0 && <Button href="/models">See models</Button>;
  return (
    <>
      <div class="toolbar">
        <Tabs label="Period" segmented tabs={tabs} value={range} onChange={setRange} />
        {filters.map(([name, value]) => (
          <Button key={name} small icon={X} href={withParams({ [name]: undefined })}>
            {sentenceCase(name)}: {value}
          </Button>
        ))}
      </div>
      <Loaded query={daily}>
        {({ total, items }) =>
          total.requests === 0 ? (
            <Empty icon={ChartColumn} title="No usage in this period" action={toModels}>
              Each request to a model is counted here, by its run, workflow, agent and user.
            </Empty>
          ) : (
            <>
              <div class="stats">
                <Stat
                  label="Cost"
                  value={formatCost(total.cost)}
                  detail={total.cost === 0 && "The models have no prices."}
                />
                <Stat label="Input tokens" value={formatCompact(total.inputTokens)} />
                <Stat label="Output tokens" value={formatCompact(total.outputTokens)} />
                <Stat label="Requests" value={formatNumber(total.requests)} />
              </div>
              <Charts days={days} groups={items} isPriced={total.cost > 0} />
              <Breakdown {...{ query, total }} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
