// Reading from the API in a component. Data stays on the screen while it is read again, after every change.
import { useEffect, useState } from "preact/hooks";
import { useInterval, useLatest } from "@/lib/hooks";
import { useStore } from "@/lib/store";
import { type AnyInput, ApiError, type Input, type Operation, type Reply, request, revision } from "./client";

const MAX_PAGES = 100;

export interface Query<T> {
  /** Undefined until the first answer. */
  data: T | undefined;
  error: ApiError | undefined;
  /** Whether the answer to the current input is still awaited. */
  loading: boolean;
  reload(): void;
}

export interface QueryOptions {
  /** Reads again every so many milliseconds. */
  every?: number;
  /** Shows the answer to the previous input until the new one arrives, as a search should. */
  keep?: boolean;
}

export type ListOperation = { [O in Operation]: Reply<O> extends { items: unknown[] } ? O : never }[Operation];
export type Item<O extends Operation> = Reply<O> extends { items: (infer T)[] } ? T : never;

interface Page<T> {
  items: T[];
  nextCursor?: string | null;
}

/** Runs `load` whenever `key` changes. An undefined key loads nothing. */
export function useLoaded<T>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<T>,
  { every, keep }: QueryOptions = {},
): Query<T> {
  const [state, setState] = useState<{ key?: string; round?: number; data?: T; error?: ApiError }>({});
  const [reloads, setReloads] = useState(0);
  const round = useStore(revision) + reloads;
  const latest = useLatest(load);
  const reload = (): void => setReloads((count) => count + 1);
  useEffect(() => {
    if (key === undefined) return;
    const abort = new AbortController();
    latest.current(abort.signal).then(
      (data) => abort.signal.aborted || setState({ key, round, data }),
      (thrown) => {
        if (abort.signal.aborted) return;
        const error = ApiError.from(thrown);
        setState((old) => ({ key, round, error, data: old.key === key ? old.data : undefined }));
      },
    );
    return () => abort.abort();
  }, [key, round, latest]);
  // A slow answer is waited for, or each tick would cancel the one before.
  useInterval(() => state.round === round && reload(), key === undefined ? undefined : every);
  const isCurrent = state.key === key;
  return {
    data: isCurrent || keep ? state.data : undefined,
    error: isCurrent ? state.error : undefined,
    loading: key !== undefined && !isCurrent,
    reload,
  };
}

const keyOf = (operation: Operation, input: unknown): string | undefined =>
  input === false ? undefined : JSON.stringify([operation, input]);

/** One reply. An input of `false` asks nothing. A POST that only asks something works too. */
export function useQuery<O extends Operation>(
  operation: O,
  input?: Input<O> | false,
  options?: QueryOptions,
): Query<Reply<O>> {
  const load = (signal: AbortSignal) => request(operation, input as AnyInput, signal) as Promise<Reply<O>>;
  return useLoaded(keyOf(operation, input), load, options);
}

/** Up to `pages` pages of a list, as one. */
export async function readPages<O extends ListOperation>(
  operation: O,
  input: Input<O> | undefined,
  pages: number,
  signal?: AbortSignal,
): Promise<Page<Item<O>>> {
  const { query, ...rest } = (input ?? {}) as AnyInput;
  const all: Page<Item<O>> = { items: [] };
  for (let page = 0; page < pages; page++) {
    const next = { ...rest, query: { ...query, cursor: all.nextCursor } };
    const { items, nextCursor } = (await request(operation, next, signal)) as Page<Item<O>>;
    all.items.push(...items);
    all.nextCursor = nextCursor;
    if (!nextCursor) break;
  }
  return all;
}

/** Every item of a list, from all of its pages. */
export function useList<O extends ListOperation>(
  operation: O,
  input?: Input<O> | false,
  options?: QueryOptions,
): Query<Item<O>[]> {
  const load = async (signal: AbortSignal) => (await readPages(operation, input || undefined, MAX_PAGES, signal)).items;
  return useLoaded(keyOf(operation, input), load, options);
}

/** A long list, a page at a time. Give `more` to a table's `onEnd`; it is undefined when there is no more. */
export function usePages<O extends ListOperation>(
  operation: O,
  input?: Input<O> | false,
  options?: QueryOptions,
): Query<Item<O>[]> & { more: (() => void) | undefined } {
  const key = keyOf(operation, input);
  const first = useLoaded(key, (signal) => readPages(operation, input || undefined, 1, signal), options);
  // Later pages hang on the first one's cursor, so they are dropped when it moves.
  const anchor = `${key} ${first.data?.nextCursor}`;
  const [later, setLater] = useState<Page<Item<O>> & { anchor?: string; error?: ApiError }>({ items: [] });
  const rest: typeof later = later.anchor === anchor ? later : { items: [], nextCursor: first.data?.nextCursor };
  const more = async (): Promise<void> => {
    const { query, ...others } = (input || {}) as AnyInput;
    setLater({ anchor, items: rest.items });
    try {
      const page = (await request(operation, { ...others, query: { ...query, cursor: rest.nextCursor } })) as Page<
        Item<O>
      >;
      setLater({ anchor, items: [...rest.items, ...page.items], nextCursor: page.nextCursor });
    } catch (error) {
      setLater({ anchor, items: rest.items, error: ApiError.from(error) });
    }
  };
  return {
    data: first.data && [...first.data.items, ...rest.items],
    error: first.error ?? rest.error,
    loading: first.loading,
    more: rest.nextCursor && !first.loading ? more : undefined,
    reload() {
      setLater({ items: [] });
      first.reload();
    },
  };
}
