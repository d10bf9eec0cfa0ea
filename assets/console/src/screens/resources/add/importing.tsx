import { ArrowLeft, Check, LoaderCircle, Minus, Play, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ApiError, call, type Schemas, useQuery } from "@/api";
import { plural, useLatest } from "@/lib";
import { Button, Card, type Look, Notice, TrailStep } from "@/ui";
import { ImportNotes } from "../notes";
import type { Request } from "./wizard";

const POLL_MILLISECONDS = 400;

interface State {
  /** Set once the resource exists. */
  id?: string;
  report?: Schemas["ImportReport"];
  error?: ApiError;
}

export function Importing({ resource, upload, onBack }: Request & { onBack(): void }): JSX.Element {
  const [{ id, report, error }, setState] = useState<State>({});
  const run = useLatest(async (): Promise<void> => {
    let saved = id;
    try {
      saved ??= (await call("createResource", { body: resource })).id;
      setState({ id: saved });
      setState({ id: saved, report: await call("importTools", { id: saved, body: upload }) });
    } catch (thrown) {
      setState({ id: saved, error: ApiError.from(thrown) });
    }
  });
  useEffect(() => void run.current(), [run]);
  const status = useQuery("getResourceStatus", id && !report && !error ? { id } : false, {
    every: POLL_MILLISECONDS,
  }).data;
  const isSaving = status?.importing?.stage === "saving" || Boolean(status?.importedAt);
  const current = report ? 3 : isSaving ? 2 : id ? 1 : 0;
  const look = (place: number, doing: string, done: string): Look => {
    if (place < current) return { tone: "success", icon: Check, text: done };
    if (place > current) return { tone: "neutral", icon: Minus, text: error ? "Not reached" : "Waiting" };
    return error ? { tone: "danger", icon: X, text: "Failed" } : { tone: "info", icon: LoaderCircle, text: doing };
  };
  return (
    <>
      <Card title={report ? `${resource.name} is ready` : `Importing ${resource.name}`}>
        <ol class="trail" aria-label="Progress" aria-live="polite">
          <TrailStep stage="Resource" look={look(0, "Saving its settings", "Saved, with any credentials sealed")} />
          <TrailStep stage="Operations" look={look(1, "Reading them", "Read")} />
          <TrailStep
            stage="Tools"
            look={look(2, "Storing them", `${plural(report?.added.length ?? 0, "tool")} enabled`)}
          />
        </ol>
        {error && <Notice tone="danger">{error.message}</Notice>}
        {report && <ImportNotes {...report} />}
      </Card>
      <div class="row">
        {error && !id && (
          <Button icon={ArrowLeft} onClick={onBack}>
            Back
          </Button>
        )}
        <span class="grow" />
        {id && (report || error) && <Button href={`/resources/${id}`}>Open the resource</Button>}
        {error && (
          <Button kind="primary" onClick={run.current}>
            Try again
          </Button>
        )}
        {report && (
          <Button kind="primary" icon={Play} href={`/tools?resource=${id}`}>
            Try a tool
          </Button>
        )}
      </div>
    </>
  );
}
