import { useState } from "preact/hooks";
import { type Input, type Query, type Reply, useLoaded } from "@/api";
import { type AnyInput, request } from "@/api/client";
import type { ListOperation } from "@/api/queries";

const FIRST_ROWS = 100;
const MAX_PAGE = 1000;

interface Page {
  items: unknown[];
  nextCursor?: string | null;
}

/**
 * A long list whose rows can change. Unlike `usePages`, it reads all that it shows again after a change, and keeps
 * the reply's counts. `more` doubles its length, so scrolling to the end costs twice the list at most.
 */
export function useGrowingList<O extends ListOperation>(
  operation: O,
  input: Input<O> | false,
): Query<Reply<O>> & { more: (() => void) | undefined } {
  const key = JSON.stringify([operation, input]);
  const [grown, setGrown] = useState({ key, rows: FIRST_ROWS });
  const rows = grown.key === key ? grown.rows : FIRST_ROWS;
  const load = async (signal: AbortSignal): Promise<Page> => {
    const { query, ...rest } = input as AnyInput;
    let all: Page = { items: [] };
    do {
      const next = { ...query, cursor: all.nextCursor, limit: Math.min(MAX_PAGE, rows - all.items.length) };
      const page = (await request(operation, { ...rest, query: next }, signal)) as Page;
      all = { ...page, items: [...all.items, ...page.items] };
    } while (all.nextCursor && all.items.length < rows);
    return all;
  };
  const list = useLoaded(input === false ? undefined : `${key} ${rows}`, load, { keep: true });
  const hasMore = list.data?.nextCursor && !list.loading && !list.error;
  return { ...(list as Query<Reply<O>>), more: hasMore ? () => setGrown({ key, rows: rows * 2 }) : undefined };
}
