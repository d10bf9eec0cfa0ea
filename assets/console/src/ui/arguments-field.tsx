import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { JsonObject } from "@/lib";
import { JsonField } from "./editor";
import { Section } from "./layout";
import { SchemaForm } from "./schema-form";
import { Tabs } from "./tabs";

const VIEWS = [
  { value: "form", label: "Form" },
  { value: "json", label: "JSON" },
] as const;

interface ArgumentsProps {
  schema: unknown;
  value: JsonObject;
  onChange(value: JsonObject): void;
  /** By the name of an argument. */
  errors?: Record<string, string | undefined>;
}

/** A call's arguments, as a form made from their schema or as JSON. */
export function ArgumentsField({ schema, value, onChange, errors }: ArgumentsProps): JSX.Element {
  const [view, setView] = useState("form");
  return (
    <Section
      title="Arguments"
      actions={<Tabs segmented label="How to edit the arguments" tabs={VIEWS} value={view} onChange={setView} />}
    >
      {view === "form" ? (
        <SchemaForm {...{ schema, value, onChange, errors }} />
      ) : (
        <JsonField
          label="Arguments as JSON"
          hideLabel
          rows={8}
          value={value}
          onChange={(next: JsonObject | undefined) => onChange(next ?? {})}
        />
      )}
    </Section>
  );
}
