// `/activity`, with its filters in the query, and `/activity/<id>`.
import {
  Activity as ActivityIcon,
  ArrowRightLeft,
  Download,
  FileJson,
  FileSpreadsheet,
  LogIn,
  Pause,
  Pencil,
  Play,
  SearchX,
} from "lucide-preact";
import type { JSX } from "preact";
import { type Operation, urlOf, useQuery } from "@/api";
import {
  formatBytes,
  formatDuration,
  formatTime,
  keepingQuery,
  navigate,
  plural,
  type ScreenProps,
  useDebounced,
  useParam,
} from "@/lib";
import { Avatar, Badge, Button, type Column, Empty, Loaded, Loading, Menu, OutcomeBadge, Page, Table } from "@/ui";
import { ActivityPanel, titleOf, viaOf } from "./detail";
import { Filters, useFilter } from "./filters";
import { type Activity, type Filter, useLog } from "./log";
import "./activity.css";

const ICONS = { call: ArrowRightLeft, change: Pencil, sign_in: LogIn };

const shortTime = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

const COLUMNS: Column<Activity>[] = [
  {
    title: "What",
    cell(activity) {
      const Icon = ICONS[activity.kind];
      return (
        <span class="row">
          <Icon class="muted" />
          <span class="truncate">
            {titleOf(activity)} <span class="activity-target">{activity.targetName}</span>
          </span>
        </span>
      );
    },
  },
  { title: "Outcome", width: "156px", cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
  {
    title: "User",
    width: "16%",
    secondary: true,
    cell: ({ user }) => (
      <span class="row">
        <Avatar name={user} />
        <span class="truncate">{user}</span>
      </span>
    ),
  },
  {
    title: "Client",
    width: "15%",
    secondary: true,
    cell: (activity) => <span class="muted">{activity.client ?? viaOf(activity)}</span>,
  },
  {
    title: "Took",
    width: "84px",
    align: "right",
    secondary: true,
    cell: ({ durationMicros }) =>
      durationMicros > 0 && <span class="muted">{formatDuration(durationMicros / 1000)}</span>,
  },
  {
    title: "Time",
    width: "150px",
    align: "right",
    secondary: true,
    cell: ({ time }) => (
      <time dateTime={time} title={formatTime(time)}>
        {shortTime.format(new Date(time))}
      </time>
    ),
  },
];

export default function ActivityScreen({ path: [id] }: ScreenProps): JSX.Element {
  const filter: Filter = JSON.parse(useDebounced(JSON.stringify(useFilter()), 150));
  const [paused, setPaused] = useParam("paused");
  const log = useLog(filter, !paused && !id);
  const save = (operation: Operation) => (): void =>
    Object.assign(document.createElement("a"), { href: urlOf(operation, { query: filter }), download: "" }).click();
  const exports = [
    { label: "JSON Lines", icon: FileJson, onClick: save("exportActivities") },
    { label: "CSV", icon: FileSpreadsheet, onClick: save("exportActivitiesAsCsv") },
  ];
  const actions = (
    <>
      <Button icon={paused ? Play : Pause} onClick={() => setPaused(paused ? "" : "1")}>
        {paused ? "Resume" : "Pause"}
      </Button>
      <Menu label="Export" items={exports}>
        <Download />
        Export
      </Menu>
    </>
  );
  const nothing =
    Object.keys(filter).length > 0 ? (
      <Empty
        icon={SearchX}
        title="Nothing matches these filters"
        action={<Button href="/activity">Clear the filters</Button>}
      />
    ) : (
      <Empty icon={ActivityIcon} title="Nothing has happened yet">
        Every call, sign-in and change appears here as it is made.
      </Empty>
    );
  return (
    <Page
      title="Activity"
      description="Every call, sign-in and change, newest first."
      badges={
        !paused && (
          <Badge dot tone="success">
            Live
          </Badge>
        )
      }
      actions={actions}
    >
      <Filters />
      <Loaded query={log}>
        {(rows) => (
          <Table
            label="Activities"
            columns={COLUMNS}
            rows={rows}
            rowKey={(row) => `${row.id}`}
            href={(row) => keepingQuery(`/activity/${row.id}`)}
            current={id}
            onEnd={log.more}
            empty={log.more ? <Loading /> : nothing}
          />
        )}
      </Loaded>
      {log.more ? <p class="muted small">Looking further back…</p> : <Retention />}
      {id && <ActivityPanel id={id} onClose={() => navigate(keepingQuery("/activity"))} />}
    </Page>
  );
}

function Retention(): JSX.Element | undefined {
  const kept = useQuery("getRetention").data;
  const limit = ({ days, megabytes }: { days: number; megabytes: number }): string =>
    `${plural(days, "day")}, up to ${formatBytes(megabytes * 2 ** 20)}`;
  return (
    kept && (
      <p class="muted small">
        Activities are kept for {limit(kept.activities)}. They take {formatBytes(kept.activityBytes)} now. Ended runs
        and their stored results are kept for {limit(kept.runs)}, and idle chats for {limit(kept.chats)}.
      </p>
    )
  );
}
