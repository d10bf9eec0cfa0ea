import { Code, List, Zap } from "lucide-preact";
import type { JSX } from "preact";
import { can, useQuery } from "@/api";
import {
  NameFields,
  selectionColumn,
  selectionInAddress,
  ToolSelector,
  UnmatchedPatterns,
  useMatchedTools,
} from "@/catalog";
import type { ScreenProps } from "@/lib";
import {
  Badge,
  ChoiceField,
  CodeBlock,
  CodeField,
  Disclosure,
  type Draft,
  Entries,
  type FormOf,
  NumberField,
  Section,
  SelectField,
  TagsField,
} from "@/ui";
import { STARTERS, WORDS } from "./scripts";
import { TestRun } from "./test-run";

const EVENTS = [
  {
    value: "call_tool",
    label: "A tool is called",
    icon: Zap,
    description: "Allow it, deny it, or change its arguments.",
  },
  { value: "list_tools", label: "Tools are listed", icon: List, description: "Drop some, or reword them." },
] as const;

const ON_ERROR = [
  { value: "deny", label: "Deny" },
  { value: "allow", label: "Allow" },
] as const;

export default function Hooks({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Hook"
      list="listHooks"
      noun="hook"
      base="/hooks"
      path={path}
      title="Hooks"
      description="JavaScript that runs in a sandbox when tools are called or listed."
      icon={Code}
      pitch="For what a policy cannot say: ask another service, fill in an argument, or show each user different tools."
      blank={{ name: "", on: "call_tool", onError: "deny", script: STARTERS.call_tool, ...selectionInAddress() }}
      consequence="Calls go on without it from the next one on."
      above={<UnmatchedPatterns kind="hook" />}
      wide
      columns={[
        {
          title: "Runs on",
          width: "130px",
          cell: ({ on }) => (
            <Badge mono icon={on === "call_tool" ? Zap : List}>
              {on}
            </Badge>
          ),
        },
        selectionColumn,
        {
          title: "If it fails",
          width: "110px",
          secondary: true,
          cell: ({ onError }) => <span class="muted">{onError === "deny" ? "Deny" : "Allow"}</span>,
        },
      ]}
    >
      {(form) => <Fields form={form} />}
    </Entries>
  );
}

function Fields({ form }: { form: FormOf<Draft<"Hook">> }): JSX.Element {
  const { on = "call_tool", script } = form.values;
  const matched = useMatchedTools(form.values);
  const types = useQuery("getHookTypes").data;
  return (
    <>
      <NameFields form={form} example="Check large expenses" />
      <ChoiceField<keyof typeof STARTERS>
        label="Runs when"
        options={EVENTS}
        value={on}
        onChange={(next) => form.set({ on: next, script: script === STARTERS[on] ? STARTERS[next] : script })}
      />
      <ToolSelector form={form} matched={matched} />
      <Section title="Script">
        <CodeField
          label="Script"
          hideLabel
          language="javascript"
          rows={9}
          completions={WORDS}
          {...form.bind("script")}
        />
        <Disclosure title="Time, failure and network">
          <div class="columns">
            <NumberField label="Time limit" unit="ms" min={1} placeholder="1000" {...form.bind("timeoutMs")} />
            <SelectField<"deny" | "allow"> label="If it fails" options={ON_ERROR} {...form.bind("onError")} />
          </div>
          <TagsField
            label="Hosts that it may fetch from"
            mono
            placeholder="api.example.com"
            {...form.bind("allowedHosts")}
          />
        </Disclosure>
        <Disclosure title="What it is given, and what it returns">
          {types && <CodeBlock text={types.declarations} />}
        </Disclosure>
      </Section>
      {can("testHook") && <TestRun key={on} hook={form.values} tools={matched.data?.sample ?? []} />}
    </>
  );
}
