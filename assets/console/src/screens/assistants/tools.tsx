import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { ASKS_FIRST, RUNS_AT_ONCE, useMatchedTools, useToolSuggestions } from "@/catalog";
import { plural } from "@/lib";
import { type Binding, type Draft, UsesField } from "@/ui";

export function ToolsField({ value = [], onChange, error }: Binding<Draft<"Assistant">["tools"]>): JSX.Element {
  const [suggestions, onType] = useToolSuggestions();
  const matched = useMatchedTools({ tools: value.map(({ tool }) => tool) }).data;
  const count = matched ? `${plural(matched.total, "tool")}. ` : "";
  return (
    <UsesField<Schemas["Confirmation"]>
      label="Tools"
      noun="tool"
      hint={`${count}Give names, or patterns with *. The first that matches a tool counts.`}
      error={error}
      modes={[ASKS_FIRST, RUNS_AT_ONCE]}
      suggestions={suggestions}
      onType={onType}
      missing={matched?.unmatched ?? []}
      describe={(name) => matched?.sample.find((tool) => tool.name === name)?.description}
      uses={value.map(({ tool, confirmation = "RequiresConfirmation" }) => ({ name: tool, mode: confirmation }))}
      onChange={(uses) => onChange(uses.map(({ name, mode }) => ({ tool: name, confirmation: mode })))}
    />
  );
}
