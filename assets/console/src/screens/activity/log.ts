// The Activities that match a filter: older ones as they are asked for, and newer ones as they come.
import { useEffect, useMemo, useState } from "preact/hooks";
import { ApiError, call, type Input, type Query, type Schemas } from "@/api";
import { useInterval } from "@/lib";

const TAIL_MILLISECONDS = 1500;
const PAGE = 100;
/** A tail that has gathered more than this starts again from its newest page. */
const MAX_TAILED = 5000;

export type Activity = Schemas["Activity"];
export type Filter = NonNullable<Input<"exportActivities">["query"]>;

interface Log {
  rows?: Activity[];
  /** Where older ones go on. */
  cursor?: string | null;
  /** The newest id in the whole log, when it was last read. */
  head?: number;
  error?: ApiError;
}

const read = (filter: Filter, page: { cursor?: string | null; after?: number | undefined; limit?: number }) =>
  call("listActivities", { query: { ...filter, brief: true, limit: PAGE, ...page } });

async function withNewer(filter: Filter, log: Log): Promise<Log> {
  const head = (await read({}, { limit: 1 })).items[0]?.id ?? 0;
  // A call in progress is read again until it has ended.
  const unfinished = log.rows?.slice(0, PAGE).findLast(({ outcome }) => outcome === "in_progress");
  if (head === log.head && !unfinished) return { ...log, error: undefined };
  const kept = log.rows && log.rows.length < MAX_TAILED ? log.rows : undefined;
  const after = kept && Math.min(log.head ?? 0, unfinished ? unfinished.id - 1 : head);
  const { items, nextCursor } = await read(filter, { after });
  if (after === undefined || nextCursor) return { rows: items, cursor: nextCursor, head };
  return { rows: [...items, ...(kept ?? []).filter(({ id }) => id <= after)], cursor: log.cursor, head };
}

async function withOlder(filter: Filter, log: Log): Promise<Log> {
  const { items, nextCursor } = await read(filter, { cursor: log.cursor });
  return { rows: [...(log.rows ?? []), ...items], cursor: nextCursor, head: log.head };
}

export function useLog(filter: Filter, isLive: boolean): Query<Activity[]> & { more: (() => void) | undefined } {
  const key = JSON.stringify(filter);
  // One for each filter, so that a late answer to an earlier one changes nothing on the screen.
  const reader = useMemo(() => ({ log: {} as Log, isBusy: false }), [key]);
  const [, redraw] = useState<object>();
  const advance = async (step: typeof withNewer): Promise<void> => {
    if (reader.isBusy) return;
    reader.isBusy = true;
    reader.log = await step(filter, reader.log).catch((error) => ({ ...reader.log, error: ApiError.from(error) }));
    reader.isBusy = false;
    redraw({});
  };
  useEffect(() => void advance(withNewer), [reader]);
  // Rows must not move under someone who has scrolled down to read them.
  useInterval(
    () => document.querySelector("main")?.scrollTop === 0 && advance(withNewer),
    isLive ? TAIL_MILLISECONDS : undefined,
  );
  const { rows, cursor, error } = reader.log;
  return {
    data: rows,
    error,
    loading: !rows,
    reload: () => advance(withNewer),
    more: cursor && !error ? () => advance(withOlder) : undefined,
  };
}
