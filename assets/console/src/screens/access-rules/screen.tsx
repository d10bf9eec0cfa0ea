import { KeyRound, ScanSearch } from "lucide-preact";
import type { JSX } from "preact";
import { can } from "@/api";
import {
  NameFields,
  selectionColumn,
  selectionInAddress,
  ToolSelector,
  UnmatchedPatterns,
  useMatchedTools,
  useRoleNames,
} from "@/catalog";
import type { ScreenProps } from "@/lib";
import { Badges, Button, type Draft, Entries, type FormOf, Section, TagsField } from "@/ui";

export default function AccessRules({ path }: ScreenProps): JSX.Element {
  const explore = can("listUserToolAccess") && (
    <Button icon={ScanSearch} href="/access">
      Check a user
    </Button>
  );
  return (
    <Entries
      kind="AccessRule"
      list="listAccessRules"
      noun="access rule"
      base="/access-rules"
      path={path}
      title="Access rules"
      description="The roles that a caller needs for some tools. To everyone else, those tools do not exist."
      icon={KeyRound}
      pitch="Until a rule selects a tool, every member can call it. Keep deletions to finance, or a whole API to one team."
      blank={{ name: "", ...selectionInAddress() }}
      consequence="Its tools open to every member, unless another rule selects them."
      actions={explore}
      above={<UnmatchedPatterns kind="access rule" />}
      wide
      columns={[
        selectionColumn,
        { title: "Needs", cell: ({ roles, permissions }) => <Badges items={[...roles, ...permissions]} /> },
      ]}
    >
      {(form) => <Fields form={form} />}
    </Entries>
  );
}

function Fields({ form }: { form: FormOf<Draft<"AccessRule">> }): JSX.Element {
  return (
    <>
      <NameFields form={form} example="Finance deletes" />
      <ToolSelector form={form} matched={useMatchedTools(form.values)} />
      <Section title="Who may call them" description="Every rule that selects a tool must hold.">
        <TagsField
          label="Any one of these roles"
          hint="An admin has only the roles that they were given."
          suggestions={useRoleNames()}
          {...form.bind("roles")}
        />
        <TagsField
          label="And all of these permissions"
          mono
          hint="From a role, or from an outside issuer’s token."
          {...form.bind("permissions")}
        />
      </Section>
    </>
  );
}
