import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "@/api";
import { type Binding, PairsField } from "@/ui";

const mapValues = <A, B>(record: Record<string, A>, convert: (value: A) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));

/** From a group at the provider to Toolgate's roles, which are typed with commas between them. */
export function RoleMapField({ value, onChange, error }: Binding<Schemas["RoleMap"] | undefined>): JSX.Element {
  const rolesIn = (text: string): string[] =>
    text
      .split(",")
      .map((role) => role.trim())
      .filter(Boolean);
  const [typed, setTyped] = useState<Record<string, string>>({});
  // What was typed stays while it means the same, or a comma would vanish as it is entered.
  const shown = Object.entries(value ?? {}).map(([group, given]) => {
    const [roles, text] = [[given].flat().join(", "), typed[group]];
    return [group, typeof text === "string" && rolesIn(text).join(", ") === roles ? text : roles];
  });
  const change = (pairs: Record<string, string>): void => {
    setTyped(pairs);
    onChange(mapValues(pairs, rolesIn));
  };
  return (
    <PairsField
      label="Roles by group"
      noun="mapping"
      example={["their-group", "operator, finance"]}
      hint="A group or role at the provider gives nothing here unless it is mapped."
      value={Object.fromEntries(shown)}
      onChange={change}
      error={error}
    />
  );
}
