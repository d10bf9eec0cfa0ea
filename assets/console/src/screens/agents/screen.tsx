import { Bot, Network } from "lucide-preact";
import type { JSX } from "preact";
import { can, useList } from "@/api";
import type { ScreenProps } from "@/lib";
import {
  Badge,
  Badges,
  ChoiceField,
  type Draft,
  Entries,
  type FormOf,
  ModelField,
  PatternField,
  SkillsField,
  TagsField,
  TextField,
} from "@/ui";
import { usersOf } from "./dependents";

function AgentFields({ form, isNew }: { form: FormOf<Draft<"Agent">>; isNew: boolean }): JSX.Element {
  const orchestrates = form.values.kind === "Orchestrator";
  const scopes = useList("listRoles", can("listRoles") && {}).data?.flatMap((role) => role.scopes);
  const exposed = useList("listWorkflows", orchestrates && {}).data?.filter((workflow) => workflow.toolName);
  return (
    <>
      <TextField label="Name" required autofocus={isNew} placeholder="clerk" {...form.bind("name")} />
      <TextField label="Description" {...form.bind("description")} />
      <ChoiceField
        label="Kind"
        options={[
          { value: "Standard", label: "Standard", icon: Bot, description: "Calls the tools of its step." },
          { value: "Orchestrator", label: "Orchestrator", icon: Network, description: "Can also run workflows." },
        ]}
        {...form.bind("kind")}
        onChange={(kind) => form.set({ kind, workflows: [] })}
      />
      {orchestrates && (
        <PatternField
          label="Workflows"
          placeholder="All that are exposed"
          names={exposed?.map(({ name }) => name)}
          {...form.bind("workflows")}
        />
      )}
      <TagsField
        label="Scopes"
        mono
        suggestions={[...new Set(scopes)]}
        hint="A tool with a scope needs it from both the agent and the run's user."
        {...form.bind("scopes")}
      />
      <ModelField label="Model" placeholder="The default model" {...form.bind("model")} />
      <TextField
        label="Instructions"
        rows={5}
        placeholder="You keep the team's expenses in order. Answer briefly."
        hint="Its model is told this before every step and chat."
        {...form.bind("instructions")}
      />
      <SkillsField label="Skills" {...form.bind("skills")} />
    </>
  );
}

export default function Agents({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Agent"
      list="listAgents"
      noun="agent"
      base="/agents"
      path={path}
      title="Agents"
      description="The identity that a run acts under. It narrows what the run's user may do, and never adds to it."
      icon={Bot}
      pitch="Give one a model, instructions and only the scopes that it needs, and name it on a workflow or an assistant."
      blank={{ name: "", kind: "Standard" }}
      consequence="Whatever names it cannot run until it names another."
      dependents={(agent) => usersOf("agent", agent.name)}
      columns={[
        {
          title: "Model",
          cell: (agent) => (
            <span class="row">
              {agent.model ? <span class="truncate">{agent.model}</span> : <span class="muted">Default</span>}
              {agent.kind === "Orchestrator" && <Badge tone="accent">Orchestrator</Badge>}
            </span>
          ),
        },
        { title: "Scopes", width: "30%", cell: (agent) => <Badges mono max={2} items={agent.scopes ?? []} /> },
        {
          title: "Skills",
          secondary: true,
          cell: ({ skills = [] }) => <Badges max={1} items={skills.map(({ skill }) => skill)} />,
        },
      ]}
    >
      {(form, agent) => <AgentFields form={form} isNew={!agent} />}
    </Entries>
  );
}
