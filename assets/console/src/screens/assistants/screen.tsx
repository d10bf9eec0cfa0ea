import { MessageSquare, Sparkles } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { can, useList } from "@/api";
import { type ScreenProps, sameJson } from "@/lib";
import {
  Badge,
  Badges,
  type Binding,
  Button,
  Entries,
  type Entry,
  Notice,
  SelectField,
  SkillsField,
  TextField,
} from "@/ui";
import { ToolsField } from "./tools";

/** Blank lines stay while they are typed in, and are not saved. */
function Starters({ value = [], onChange, error }: Binding<string[] | undefined>): JSX.Element {
  const [typed, setTyped] = useState("");
  const lines = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);
  const edit = (text: string): void => {
    setTyped(text);
    onChange(lines(text));
  };
  const text = sameJson(lines(typed), value) ? typed : value.join("\n");
  return (
    <TextField
      label="Conversation starters"
      rows={3}
      hint="One on each line."
      value={text}
      onChange={edit}
      error={error}
    />
  );
}

export default function Assistants({ path }: ScreenProps): JSX.Element {
  const agents = useList("listAgents").data?.map(({ name }) => name) ?? [];
  const offered = useList("listChatAssistants", can("listChatAssistants") && {}).data;
  const standing = (assistant: Entry<"Assistant"> | undefined) => offered?.find(({ id }) => id === assistant?.id);
  const status = (assistant: Entry<"Assistant">): JSX.Element | undefined => {
    const found = standing(assistant);
    return (
      found && (
        <Badge dot tone={found.unavailable ? "warning" : "success"} title={found.unavailable ?? undefined}>
          {found.unavailable ? "Not ready" : "Ready"}
        </Badge>
      )
    );
  };
  return (
    <Entries
      kind="Assistant"
      list="listAssistants"
      noun="assistant"
      base="/assistants"
      path={path}
      title="Assistants"
      description="Whom people can chat with: an agent, its tools and its skills."
      icon={Sparkles}
      pitch="Pick an agent and a few tools. Each call asks the person first, unless you say that it may run at once."
      blank={{ name: "", agent: agents[0] ?? "" }}
      consequence="Conversations with it can still be read, but not continued."
      actions={
        Boolean(offered?.length) && (
          <Button icon={MessageSquare} href="/chat">
            Open chat
          </Button>
        )
      }
      columns={[
        { title: "Agent", cell: ({ agent }) => agent },
        {
          title: "Tools",
          width: "32%",
          cell: ({ tools = [] }) => <Badges mono max={1} items={tools.map(({ tool }) => tool)} />,
        },
        ...(can("listChatAssistants") ? [{ title: "Status", width: "120px", cell: status }] : []),
      ]}
    >
      {(form, assistant) => (
        <>
          {standing(assistant)?.unavailable && <Notice tone="warning">{standing(assistant)?.unavailable}</Notice>}
          <TextField
            label="Name"
            required
            autofocus={!assistant}
            placeholder="Expenses helper"
            {...form.bind("name")}
          />
          <TextField label="Description" hint="People see this when they choose one." {...form.bind("description")} />
          <SelectField<string>
            label="Agent"
            required
            placeholder="Choose an agent"
            options={agents}
            hint={
              <>It gives the model and the scopes. {can("createAgent") && <a href="/agents/new">Create an agent.</a>}</>
            }
            {...form.bind("agent")}
          />
          <TextField label="Instructions" rows={4} hint="Added to the agent's." {...form.bind("instructions")} />
          <ToolsField {...form.bind("tools")} />
          <SkillsField label="Skills" {...form.bind("skills")} />
          <Starters {...form.bind("starters")} />
        </>
      )}
    </Entries>
  );
}
