// Choosing which of a resource's operations are tools: before its first import, or at any time after.
import { SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { call, type Schemas, useList } from "@/api";
import { RequestLine } from "@/catalog";
import { formatNumber, plural } from "@/lib";
import { Button, type Column, Empty, Failed, Notice, Panel, SearchBox, Table, toast, useForm } from "@/ui";
import type { Resource } from "./kinds";

type Operation = Schemas["Candidate"];
/** The settings that say which operations are tools. */
export type Choice = Pick<Resource, "include" | "exclude" | "readOnly">;

const COLUMNS: Column<Operation>[] = [
  { title: "Tool", width: "32%", sortBy: (it) => it.name, cell: (it) => <span class="mono">{it.name}</span> },
  { title: "Description", secondary: true, cell: (it) => <span class="muted">{it.summary}</span> },
  { title: "Request", width: "30%", sortBy: (it) => it.path ?? "", cell: (it) => <RequestLine tool={it} /> },
];

const namesOf = (operations: Operation[]): string[] => operations.map((it) => it.sourceName);

export const selectedAmong = (operations: Operation[]): string[] => namesOf(operations.filter((it) => it.selected));

/** The shortest way to say it. Only `include` can choose what must be opted into. */
export function choiceOf(operations: Operation[], names: string[]): Choice {
  const chosen = new Set(names);
  const { kept = [], dropped = [] } = Object.groupBy(operations, (it) =>
    chosen.has(it.sourceName) ? "kept" : "dropped",
  );
  const excluded = dropped.filter((it) => !it.optIn);
  const all = { include: [], exclude: [], readOnly: false };
  if (kept.some((it) => it.optIn)) return { ...all, include: namesOf(kept) };
  if (excluded.length > 0 && operations.every((it) => it.readOnly === chosen.has(it.sourceName)))
    return { ...all, readOnly: true };
  return kept.length > 0 && kept.length < excluded.length
    ? { ...all, include: namesOf(kept) }
    : { ...all, exclude: namesOf(excluded) };
}

export const describeChoice = (operations: Operation[], names: string[]): string =>
  `${formatNumber(names.length)} of ${formatNumber(operations.length)} chosen`;

interface ChooserProps {
  operations: Operation[];
  /** Their names at the resource. */
  value: string[];
  onChange(value: string[]): void;
}

export function Chooser({ operations, value, onChange }: ChooserProps): JSX.Element {
  const [search, setSearch] = useState("");
  const rows = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    return operations.filter((it) =>
      words.every((word) => `${it.name} ${it.path ?? ""} ${it.summary}`.toLowerCase().includes(word)),
    );
  }, [operations, search]);
  const only = (keep: (it: Operation) => boolean) => () =>
    onChange(namesOf(operations.filter((it) => !it.optIn && keep(it))));
  return (
    <>
      <div class="toolbar">
        <SearchBox label="Search the operations" value={search} onChange={setSearch} />
        <span class="grow" />
        <span class="muted">Choose</span>
        <Button small onClick={only(() => true)}>
          All
        </Button>
        <Button small onClick={only((it) => it.readOnly)}>
          Those that only read
        </Button>
        <Button small onClick={only(() => false)}>
          None
        </Button>
      </div>
      <Table
        label="Operations"
        columns={COLUMNS}
        rows={rows}
        rowKey={(it) => it.sourceName}
        selection={{ keys: new Set(value), onChange: (keys) => onChange([...keys]), name: (it) => it.name }}
        empty={
          <Empty icon={SearchX} title={search ? "No operation matches" : "It has no operation that can be called"} />
        }
      />
    </>
  );
}

export function ChoosePanel(props: { resource: Resource; onClose(): void }): JSX.Element | undefined {
  const operations = useList("listResourceOperations", { id: props.resource.id });
  if (operations.data) return <ChooseForm {...props} operations={operations.data} />;
  return operations.error && <Failed error={operations.error} retry={operations.reload} />;
}

function ChooseForm({
  resource,
  operations,
  onClose,
}: {
  resource: Resource;
  operations: Operation[];
  onClose(): void;
}): JSX.Element {
  const form = useForm({ names: selectedAmong(operations) });
  // Saving on top of any other version is refused.
  const [version] = useState(resource.version);
  const { names } = form.values;
  const save = async (): Promise<void> => {
    await call("updateResource", { id: resource.id, body: { ...choiceOf(operations, names), version } });
    toast.success(`${resource.name} has ${plural(names.length, "tool")}`);
    onClose();
  };
  const footer = (
    <>
      <span class="grow muted">{describeChoice(operations, names)}</span>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy} disabled={!form.dirty}>
        Save
      </Button>
    </>
  );
  return (
    <Panel wide title={`The tools of ${resource.name}`} onSubmit={save} {...{ form, footer, onClose }}>
      {[...resource.include, ...resource.exclude].some((pattern) => pattern.includes("*")) && (
        <Notice tone="warning">Saving replaces the patterns in its settings with a list of names.</Notice>
      )}
      <Chooser operations={operations} {...form.bind("names")} />
    </Panel>
  );
}
