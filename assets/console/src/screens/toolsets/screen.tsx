import { Boxes, List, Search } from "lucide-preact";
import type { JSX } from "preact";
import { selectionColumn, selectionInAddress, ToolSelector, UnmatchedPatterns, useMatchedTools } from "@/catalog";
import type { ScreenProps } from "@/lib";
import { Badge, ChoiceField, CodeBlock, type Draft, Entries, type Entry, type FormOf, Section, TextField } from "@/ui";

const MODES = [
  { value: "list", label: "List them", icon: List, description: "A client gets every tool’s definition." },
  {
    value: "search",
    label: "Search them",
    icon: Search,
    description: "Three small tools find, describe and call the rest. For large sets.",
  },
] as const;

export default function Toolsets({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Toolset"
      list="listToolsets"
      noun="toolset"
      base="/toolsets"
      path={path}
      title="Toolsets"
      description="Selections of tools, each at an endpoint of its own. A toolset narrows, and never grants."
      icon={Boxes}
      pitch="Give a client only the tools that it needs, such as everything that reads and nothing that writes."
      blank={{ name: "", mode: "list", ...selectionInAddress() }}
      consequence="Clients that are connected to its endpoint lose their tools."
      above={<UnmatchedPatterns kind="toolset" />}
      wide
      columns={[
        { title: "Endpoint", secondary: true, cell: ({ name }) => <span class="mono muted">/mcp/{name}</span> },
        selectionColumn,
        {
          title: "Mode",
          width: "100px",
          cell: ({ mode }) => <Badge icon={mode === "list" ? List : Search}>{mode}</Badge>,
        },
      ]}
    >
      {(form, entry) => <Fields {...{ form, entry }} />}
    </Entries>
  );
}

function Fields({ form, entry }: { form: FormOf<Draft<"Toolset">>; entry: Entry<"Toolset"> | undefined }): JSX.Element {
  return (
    <>
      {entry && <CodeBlock text={`${location.origin}/mcp/${entry.name}`} />}
      <TextField
        label="Name"
        required
        autofocus={!entry}
        mono
        hint="It ends the endpoint’s URL."
        {...form.bind("name")}
      />
      <TextField
        label="Instructions"
        rows={2}
        hint="Clients pass these to their model."
        {...form.bind("description")}
      />
      <ToolSelector form={form} matched={useMatchedTools(form.values)} />
      <Section title="How clients find them">
        <ChoiceField label="Mode" hideLabel options={MODES} {...form.bind("mode")} />
      </Section>
    </>
  );
}
