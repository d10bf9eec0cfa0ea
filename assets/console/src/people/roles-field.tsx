import type { ComponentProps, JSX } from "preact";
import { useRoleNames } from "@/catalog/people";
import { TagsField } from "@/ui";

/** Suggests the roles that exist, and marks a name that is not among them. */
export function RolesField(props: ComponentProps<typeof TagsField>): JSX.Element {
  const names = useRoleNames();
  const annotate = (role: string) =>
    names.length === 0 || names.includes(role) ? undefined : { text: "no such role", tone: "warning" as const };
  return <TagsField suggestions={names} annotate={annotate} {...props} />;
}
