import { ListFilter, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatTime, navigate, sentenceCase, useAddress, useParam, withParams } from "@/lib";
import { Button, Dialog, OUTCOMES, SearchBox, SelectField, Tabs, TextField, useForm } from "@/ui";
import type { Filter } from "./log";

const TEXTS = ["user", "client", "tool", "resource", "action"] as const;
const TIMES = ["since", "until"] as const;
const NAMES = ["search", "kind", "outcome", ...TEXTS, ...TIMES];

const KINDS = [
  { value: "", label: "All" },
  { value: "call", label: "Calls" },
  { value: "change", label: "Changes" },
  { value: "sign_in", label: "Sign-ins" },
];

/** The filter that the address holds. */
export function useFilter(): Filter {
  return Object.fromEntries([...useAddress().searchParams].filter(([name]) => NAMES.includes(name)));
}

export function Filters(): JSX.Element {
  const filter = useFilter();
  const [search, setSearch] = useParam("search");
  const [kind, setKind] = useParam("kind");
  const [outcome, setOutcome] = useParam("outcome");
  const [isEditing, setEditing] = useState(false);
  const outcomes = Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label }));
  const chip = (name: string, value: string): JSX.Element => (
    <a key={name} class="activity-chip" href={withParams({ [name]: "" })} aria-label={`Remove the filter on ${name}`}>
      <span class="muted">{sentenceCase(name)}</span>
      <span class="truncate">{value}</span>
      <X />
    </a>
  );
  return (
    <div class="toolbar">
      <SearchBox label="Search by tool, user or client" value={search} onChange={setSearch} />
      <Tabs segmented label="Kind" tabs={KINDS} value={kind} onChange={setKind} />
      <SelectField
        label="Outcome"
        hideLabel
        placeholder="Any outcome"
        options={outcomes}
        value={outcome}
        onChange={setOutcome}
      />
      <Button icon={ListFilter} onClick={() => setEditing(true)}>
        More filters
      </Button>
      {TEXTS.map((name) => filter[name] && chip(name, filter[name]))}
      {TIMES.map((name) => filter[name] && chip(name, isTime(filter[name]) ? formatTime(filter[name]) : filter[name]))}
      {isEditing && <MoreFilters filter={filter} onClose={() => setEditing(false)} />}
    </div>
  );
}

const isTime = (text: string | null | undefined): boolean => !Number.isNaN(Date.parse(text ?? ""));

/** As a `datetime-local` input takes it. */
function toLocal(time: string | null | undefined): string {
  if (!time || !isTime(time)) return "";
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const fromLocal = (local: string): string => local && new Date(local).toISOString();

function MoreFilters({ filter, onClose }: { filter: Filter; onClose(): void }): JSX.Element {
  const form = useForm({ ...filter, since: toLocal(filter.since), until: toLocal(filter.until) });
  const apply = async (): Promise<void> => {
    const texts = Object.fromEntries(TEXTS.map((name) => [name, form.values[name]?.trim()]));
    navigate(withParams({ ...texts, since: fromLocal(form.values.since), until: fromLocal(form.values.until) }));
    onClose();
  };
  const footer = (
    <Button kind="primary" type="submit">
      Apply
    </Button>
  );
  return (
    <Dialog title="Filter Activity" onSubmit={apply} {...{ form, footer, onClose }}>
      <div class="columns">
        <TextField label="Since" type="datetime-local" {...form.bind("since")} />
        <TextField label="Until" type="datetime-local" {...form.bind("until")} />
        <TextField label="User" {...form.bind("user")} />
        <TextField label="Client" {...form.bind("client")} />
        <TextField label="Resource" {...form.bind("resource")} />
        <TextField label="Action" placeholder="createPolicy" {...form.bind("action")} />
      </div>
      <TextField label="Tool" mono placeholder="expenses_*" hint="* stands for any text." {...form.bind("tool")} />
    </Dialog>
  );
}
