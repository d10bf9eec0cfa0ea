import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Schemas, useQuery } from "@/api";
import { plural, useDebounced } from "@/lib";
import { type Binding, type Draft, UsesField } from "@/ui";

const SUGGESTIONS = 20;

export function ToolsField({ value = [], onChange, error }: Binding<Draft<"Assistant">["tools"]>): JSX.Element {
  const [typed, setTyped] = useState("");
  const search = useDebounced(typed.trim().split("*").find(Boolean) ?? "", 100);
  const found = useQuery("searchTools", { query: { search, limit: SUGGESTIONS } }, { keep: true }).data;
  const tools = value.map(({ tool }) => tool);
  const matched = useQuery("matchTools", tools.length > 0 && { body: { tools } }, { keep: true }).data;
  const count = matched && tools.length > 0 ? `${plural(matched.total, "tool")}. ` : "";
  return (
    <UsesField<Schemas["Confirmation"]>
      label="Tools"
      noun="tool"
      hint={`${count}Give names, or patterns with *. The first that matches a tool counts.`}
      error={error}
      modes={[
        { value: "RequiresConfirmation", label: "Asks first" },
        { value: "Auto", label: "Runs at once" },
      ]}
      suggestions={found?.items.map(({ name }) => name) ?? []}
      onType={setTyped}
      missing={matched?.unmatched ?? []}
      describe={(name) => matched?.sample.find((tool) => tool.name === name)?.description}
      uses={value.map(({ tool, confirmation = "RequiresConfirmation" }) => ({ name: tool, mode: confirmation }))}
      onChange={(uses) => onChange(uses.map(({ name, mode }) => ({ tool: name, confirmation: mode })))}
    />
  );
}
