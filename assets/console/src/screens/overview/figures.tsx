import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { formatDuration, formatNumber, formatPercent } from "@/lib";
import { BarList, Card, Stat, TimeChart } from "@/ui";
import { activityOf, countOf, DENIED, FAILED, HELD, type Outcome, type OverviewProps } from "./calls";

const RANKED = 5;
const MIN_PERIODS = 15;

const formatMicros = (micros: number | null): string => (micros === null ? "—" : formatDuration(micros / 1000));

export function Figures({ overview }: OverviewProps): JSX.Element {
  const { total, range, masked } = overview;
  const share = (count: number): string => `${formatPercent(count, total.calls)} of calls`;
  const [denied, failed] = [countOf(total, DENIED), countOf(total, FAILED)];
  return (
    <div class="stats">
      <Stat
        label="Calls"
        value={formatNumber(total.calls)}
        detail={`In the last ${range}`}
        href={activityOf(overview)}
      />
      <Stat label="Denials" value={formatNumber(denied)} detail={share(denied)} />
      <Stat label="Errors" value={formatNumber(failed)} detail={share(failed)} />
      <Stat label="Masked replies" value={formatNumber(masked)} detail={share(masked)} />
      <Stat
        label="Median latency"
        value={formatMicros(total.medianMicros)}
        detail={total.p95Micros !== null && `95% within ${formatMicros(total.p95Micros)}`}
      />
    </div>
  );
}

export function Trends({ overview }: OverviewProps): JSX.Element {
  // The time before the first call is left out, or a new server's chart would be a sliver at its edge.
  const first = overview.periods.findIndex(({ calls }) => calls > 0);
  const periods = overview.periods.slice(Math.max(0, Math.min(first, overview.periods.length - MIN_PERIODS)));
  const times = periods.map(({ start }) => start);
  const counted = (name: string, outcomes: Outcome[], colour: number) => ({
    name,
    colour: `var(--series-${colour})`,
    values: periods.map((period) => countOf(period, outcomes)),
  });
  const calls = [
    counted("Answered", ["ok"], 1),
    counted("Held", HELD, 2),
    counted("Denied", DENIED, 3),
    counted("Errors", FAILED, 4),
  ];
  const latency = [
    { name: "Median", values: periods.map((period) => period.medianMicros) },
    { name: "95th percentile", values: periods.map((period) => period.p95Micros) },
  ];
  return (
    <div class="overview-trends">
      <Card title="Calls">
        <TimeChart label="Calls over time, by outcome" times={times} series={calls} height={160} />
      </Card>
      <Card title="Latency">
        <TimeChart
          label="Latency over time"
          kind="lines"
          times={times}
          series={latency}
          format={formatMicros}
          height={160}
        />
      </Card>
    </div>
  );
}

export function Rankings({ overview }: OverviewProps): JSX.Element {
  const ranking = (filter: string, ranked: Schemas["RankedName"][]): JSX.Element => (
    <Card title={`Top ${filter}s`}>
      <BarList
        none={`No calls in the last ${overview.range}.`}
        items={ranked
          .slice(0, RANKED)
          .map(({ name, calls }) => ({ label: name, value: calls, href: activityOf(overview, { [filter]: name }) }))}
      />
    </Card>
  );
  return (
    <div class="columns">
      {ranking("tool", overview.tools)}
      {ranking("user", overview.users)}
      {ranking("client", overview.clients)}
    </div>
  );
}
