// A run's timeline, kept up to date from its events.
import { useRef, useState } from "preact/hooks";
import { type ApiError, type Schemas, useEvents } from "@/api";
import { isObject } from "@/lib";
import { hasEnded, type Run } from "./run";

export type Entry = Schemas["TimelineItem"];

export interface Live {
  /** Undefined until the timeline so far has arrived. */
  run: Run | undefined;
  entries: Entry[];
  /** What each step's model is saying just now, by the step's key. */
  words: ReadonlyMap<string, string>;
  error: ApiError | undefined;
}

export const identityOf = ({ key, round, attempt }: Entry): string => `${key}@${round}.${attempt}`;

/** The key of the step, or of the step's item, that an entry belongs to. */
export const ownerOf = ({ key }: Entry): string => key.split("/")[0] ?? key;

/** `revision` is the newest that is known of the run, by which a retry is followed too. `onChange` hears of news. */
export function useLive(id: string, revision: number, onChange: () => void): Live {
  const [run, setRun] = useState<Run>();
  const [, setDrawn] = useState(0);
  const { entries, words } = useRef({ entries: new Map<string, Entry>(), words: new Map<string, string>() }).current;
  const frame = useRef(0);
  const isOver = run !== undefined && hasEnded(run) && run.revision >= revision;
  const error = useEvents("followRun", !isOver && { id }, (event) => {
    if (event.type === "run") {
      setRun(event.run);
      if (event.run.revision > revision) onChange();
    } else if (event.type === "entry") {
      entries.set(identityOf(event.entry), event.entry);
      if (event.entry.name === "model") words.delete(ownerOf(event.entry));
    } else if (isObject(event.data)) {
      words.set(event.step, event.data.restart ? "" : `${words.get(event.step) ?? ""}${event.data.text ?? ""}`);
    }
    // Thousands may come at once.
    cancelAnimationFrame(frame.current);
    frame.current = requestAnimationFrame(setDrawn);
  });
  return { run, entries: closeAbandoned([...entries.values()], run), words, error };
}

/** An unfinished entry stopped when it was taken up anew, or when the run ended. A call that was sent goes on. */
function closeAbandoned(entries: Entry[], run: Run | undefined): Entry[] {
  const attempts = Map.groupBy(entries, (entry) => entry.key);
  return entries.map((entry) => {
    if (entry.endedAt || entry.state === "sent") return entry;
    const endedAt = attempts.get(entry.key)?.find((next) => next.round > entry.round)?.startedAt ?? run?.completedAt;
    return endedAt ? { ...entry, state: "stopped", endedAt } : entry;
  });
}

/** Steps in the order in which they began, each followed by its items, attempts and calls. */
export function inReadingOrder(entries: Entry[]): Entry[] {
  const byTime = entries.toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  const compare = (a: Entry, b: Entry): number =>
    (a.item ?? -1) - (b.item ?? -1) ||
    a.round - b.round ||
    a.attempt - b.attempt ||
    Number(b.kind === "step") - Number(a.kind === "step");
  return [...Map.groupBy(byTime, (entry) => entry.step).values()].flatMap((ofStep) => ofStep.sort(compare));
}
