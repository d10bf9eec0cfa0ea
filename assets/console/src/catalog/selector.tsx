// Choosing tools, as rules, policies, hooks and toolsets all do.
import { CircleCheck, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Query, type Schemas, useList, useQuery } from "@/api";
import { plural, useDebounced } from "@/lib";
import { Badges, ChipsField, type Column, type FormOf, Section, TagsField } from "@/ui";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const WORKFLOWS = "workflows";
const SUGGESTIONS = 20;
const NAMES_SHOWN = 3;

export interface Selecting {
  tools?: string[];
  resources?: string[];
  methods?: string[];
}

/** A new entry's selection, from a link such as `/policies/new?tool=NAME`. */
export function selectionInAddress(): Selecting {
  return { tools: new URLSearchParams(location.search).getAll("tool") };
}

const isEmpty = ({ tools = [], resources = [], methods = [] }: Selecting): boolean =>
  tools.length + resources.length + methods.length === 0;

/** What the server makes of a selection. */
export function useMatchedTools({ tools, resources, methods }: Selecting): Query<Schemas["MatchedTools"]> {
  const body = { tools, resources, methods };
  const query = useQuery("matchTools", !isEmpty(body) && { body }, { keep: true });
  return isEmpty(body) ? { ...query, data: undefined } : query;
}

interface SelectorProps {
  form: Pick<FormOf<Selecting>, "bind" | "values">;
  matched: Query<Schemas["MatchedTools"]>;
  title?: string;
}

/** The names of the tools that fit what is being typed, which may be a pattern. */
export function useToolSuggestions(): [names: string[], onType: (text: string) => void] {
  const [typed, setTyped] = useState("");
  const search = useDebounced(typed.trim().split("*").find(Boolean) ?? "", 100);
  const found = useQuery("searchTools", { query: { search, limit: SUGGESTIONS } }, { keep: true });
  return [found.data?.items.map(({ name }) => name) ?? [], setTyped];
}

export function ToolSelector({ form, matched, title = "Which tools" }: SelectorProps): JSX.Element {
  const [suggestions, onType] = useToolSuggestions();
  const resources = useList("listResources").data ?? [];
  // The tools of exposed workflows belong to a built-in resource, which no list has.
  const ofWorkflows = useQuery("matchTools", { body: { resources: [WORKFLOWS] } }).data?.sample ?? [];
  const annotate = (pattern: string) =>
    matched.data?.unmatched.includes(pattern) ? { text: "matches nothing", tone: "warning" as const } : undefined;
  return (
    <Section title={title}>
      <div class="columns">
        <TagsField
          label="Tools"
          mono
          placeholder="A name, or a pattern with *"
          suggestions={["*", ...suggestions, ...ofWorkflows.map((tool) => tool.name)]}
          onType={onType}
          annotate={annotate}
          {...form.bind("tools")}
        />
        <TagsField
          label="Whole resources"
          placeholder="None"
          suggestions={[...resources.map((resource) => resource.name), ...(ofWorkflows.length > 0 ? [WORKFLOWS] : [])]}
          annotate={annotate}
          {...form.bind("resources")}
        />
      </div>
      <ChipsField label="Only these methods" options={METHODS} {...form.bind("methods")} />
      {matched.data && <Matches {...matched.data} />}
    </Section>
  );
}

function Matches({ total, sample }: Schemas["MatchedTools"]): JSX.Element {
  const names = sample.slice(0, NAMES_SHOWN).map((tool) => tool.name);
  return (
    <p class={`row matches tone-${total > 0 ? "success" : "warning"}`} role="status">
      {total > 0 ? <CircleCheck /> : <TriangleAlert />}
      <span class="strong">{total > 0 ? `Selects ${plural(total, "tool")}` : "Selects no tool"}</span>
      <span class="muted mono truncate">{names.join(", ") + (total > names.length ? ", …" : "")}</span>
    </p>
  );
}

export const selectionColumn: Column<Selecting> = {
  title: "Tools",
  cell: ({ tools = [], resources = [], methods = [] }) => (
    <Badges
      mono
      max={2}
      items={[
        ...(methods.length > 0 ? [methods.join(" ")] : []),
        ...tools.map((pattern) => (pattern === "*" ? "all tools" : pattern)),
        ...resources.map((name) => `all of ${name}`),
      ]}
    />
  ),
};
