// Each step, call and model turn as a row, with a bar for when it ran.
import { Hourglass, LoaderCircle } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { classes, plural, useInterval, withParams } from "@/lib";
import { Badge, Button, Card, Empty, Loading } from "@/ui";
import { type Entry, identityOf, inReadingOrder, type Live, ownerOf } from "./live";
import { formatElapsed, hasEnded, type Run, timeBetween } from "./run";
import { describe, ENTRY_STATES, formatUsage, turnOf } from "./wording";

const ROWS_AT_A_TIME = 200;
const TICK_MILLISECONDS = 500;
const MAX_WORDS_SHOWN = 400;

export function Timeline({ live: { run, entries, words } }: { live: Live }): JSX.Element {
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const [, setNow] = useState(0);
  useInterval(() => setNow(Date.now()), run && !hasEnded(run) ? TICK_MILLISECONDS : undefined);
  const hidden = entries.length - limit;
  return (
    <Card flush title="Timeline">
      {!run && <Loading rows={3} />}
      {run && entries.length === 0 && <Empty compact icon={Hourglass} title="No step has started" />}
      {run && entries.length > 0 && (
        <ol class="runs-timeline" aria-label="Timeline">
          {inReadingOrder(entries)
            .slice(0, limit)
            .map((entry) => (
              <Row key={identityOf(entry)} run={run} entry={entry} words={words.get(ownerOf(entry))} />
            ))}
        </ol>
      )}
      {run && hidden > 0 && (
        <div class="list-row">
          <Button small onClick={() => setLimit(limit + ROWS_AT_A_TIME)}>
            Show more
          </Button>
          <span class="muted small">{plural(hidden, "more entry", "more entries")}</span>
        </div>
      )}
    </Card>
  );
}

function Row({ run, entry, words }: { run: Run; entry: Entry; words: string | undefined }): JSX.Element {
  const { title, icon, isTool } = describe(entry);
  const { state, endedAt: end } = entry;
  const isGoing = state === "running" || state === "sent";
  const [Icon, turn] = [isGoing ? LoaderCircle : icon, turnOf(entry)];
  const share = (from: string, to: string | null | undefined): string =>
    `${(100 * timeBetween(from, to)) / Math.max(1, timeBetween(run.createdAt, run.completedAt))}%`;
  const said =
    isGoing && entry.kind === "effect" && entry.name === "model"
      ? words?.slice(-MAX_WORDS_SHOWN)
      : turn?.reply.said.text;
  const note = said || (state === "failed" && entry.kind === "call" && String(entry.failure?.error));
  const depth = Number(entry.item != null) + Number(entry.kind !== "step");
  return (
    <li class={classes(`tone-${ENTRY_STATES[state].tone}`, depth === 0 && "runs-step")} style={{ "--depth": depth }}>
      <a class="runs-entry" href={withParams({ entry: identityOf(entry) })}>
        <span class="row">
          <Icon class={classes("toned", isGoing && "spin")} />
          <span class={classes("truncate", isTool && "mono", depth === 0 && "strong")}>{title}</span>
          {entry.kind === "step" && entry.attempt > 1 && <Badge>Attempt {entry.attempt}</Badge>}
          {state !== "done" && <Badge tone={ENTRY_STATES[state].tone}>{ENTRY_STATES[state].label}</Badge>}
          {turn && <span class="muted small number">{formatUsage(turn.reply.usage)}</span>}
        </span>
        <span class="runs-track">
          <span style={{ "--from": share(run.createdAt, entry.startedAt), width: share(entry.startedAt, end) }} />
        </span>
        <span class="muted small number runs-time">{formatElapsed(entry.startedAt, end)}</span>
        {note && <span class={classes("muted small runs-note", !isGoing && "truncate")}>{note}</span>}
      </a>
    </li>
  );
}
