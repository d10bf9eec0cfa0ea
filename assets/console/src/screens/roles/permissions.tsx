import type { JSX } from "preact";
import { sentenceCase } from "@/lib";
import { type Binding, Section, SwitchField, TagsField } from "@/ui";

const PREFIX = "toolgate:";

/** A permission is in the first group that it fits. */
const GROUPS: [title: string, fits: RegExp][] = [
  ["Using tools", /use-|call-/],
  ["People and audit", /users|roles|activities|metrics|back/],
  ["Governance", /rules|policies|hooks/],
  ["Catalog", /catalog|resource|tools/],
  ["Automation", /./],
];

export const nameOf = (permission: string): string =>
  permission.startsWith(PREFIX) ? sentenceCase(permission.slice(PREFIX.length)).replace("mcp", "MCP") : permission;

/** Toolgate's own as checkboxes, and the team's own as tags. */
export function Permissions({
  all,
  value,
  onChange,
  error,
}: Binding<string[] | undefined> & { all: string[] }): JSX.Element {
  const held = value ?? [];
  const grouped = Object.groupBy(
    all,
    (permission) => GROUPS.find(([, fits]) => fits.test(permission.slice(PREFIX.length)))?.[0] ?? "",
  );
  const box = (permission: string): JSX.Element => (
    <SwitchField
      key={permission}
      checkbox
      label={nameOf(permission)}
      value={held.includes(permission)}
      onChange={(isOn) => onChange(isOn ? [...held, permission] : held.filter((other) => other !== permission))}
    />
  );
  return (
    <Section title="Permissions">
      {GROUPS.map(([title]) => (
        <fieldset key={title} class="group">
          <legend>{title}</legend>
          <div class="columns checks">{grouped[title]?.map(box)}</div>
        </fieldset>
      ))}
      <TagsField
        label="Your own permissions"
        mono
        hint="Any name that an access rule asks for, such as expenses:audit."
        error={error}
        value={held.filter((permission) => !all.includes(permission))}
        onChange={(own) => onChange([...held.filter((permission) => all.includes(permission)), ...own])}
      />
    </Section>
  );
}
