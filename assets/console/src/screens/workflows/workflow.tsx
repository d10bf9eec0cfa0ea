import { CirclePlay, FileLock, GitFork, History, Play, Rocket, Trash2, Undo2, Zap } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, refresh, useList } from "@/api";
import { request } from "@/api/client";
import { navigate } from "@/lib";
import { Badge, Button, Conflict, confirm, Menu, Page, Tabs, toast } from "@/ui";
import { Builder } from "./builder";
import { type Draft, pathOf, type Stored, useDraft } from "./draft";
import { Exposure } from "./exposure";
import { StatusBadges } from "./kinds";
import { PublishDialog } from "./publish";
import { RunDialog } from "./run";
import { Schedules } from "./schedules";
import { Changes, Versions } from "./versions";

export function WorkflowPage({ read, path: [part = "steps", detail] }: { read: Stored; path: string[] }): JSX.Element {
  const draft = useDraft(read);
  const { stored, isDirty, isLocked } = draft;
  const { id, name, publishedVersion } = stored;
  const [dialog, setDialog] = useState<"publish" | "run">();
  const close = (): void => setDialog(undefined);
  const summary = useList("listWorkflows").data?.find((workflow) => workflow.id === id);
  const isPublishable = !isLocked && (isDirty || stored.hasUnpublishedChanges);
  const discard = async (): Promise<void> => {
    if (await confirm({ title: "Discard your unsaved changes?", action: "Discard", danger: true })) draft.discard();
  };
  const actions = (
    <>
      {isDirty && <Button onClick={() => draft.save().then(() => toast.success("Saved the draft"))}>Save draft</Button>}
      {publishedVersion !== null && can("startRun") && (
        <Button kind={isPublishable ? "secondary" : "primary"} icon={Play} onClick={() => setDialog("run")}>
          Run
        </Button>
      )}
      {isPublishable && (
        <Button kind="primary" icon={Rocket} onClick={() => setDialog("publish")}>
          Publish
        </Button>
      )}
      <Menu
        label="Workflow actions"
        items={[
          can("listRuns") && {
            label: "Show its runs",
            icon: CirclePlay,
            onClick: () => navigate(`/runs?workflow=${id}`),
          },
          isDirty && { label: "Discard unsaved changes", icon: Undo2, onClick: discard },
          !isLocked && { label: "Delete workflow", icon: Trash2, danger: true, onClick: () => remove(stored) },
        ]}
      />
    </>
  );
  const badges = (
    <>
      <StatusBadges {...stored} />
      {isDirty && <Badge tone="info">Unsaved</Badge>}
      {stored.declared && <Badge icon={FileLock}>Read-only: change it in the config file</Badge>}
    </>
  );
  return (
    <Page
      title={name}
      parent={{ label: "Workflows", href: "/workflows" }}
      width={part === "steps" ? "full" : "wide"}
      {...{ badges, actions }}
    >
      <Tabs
        label="Parts of the workflow"
        value={part}
        onChange={(next) => navigate(pathOf(id) + (next === "steps" ? "" : `/${next}`))}
        tabs={[
          { value: "steps", label: "Steps", icon: GitFork, count: draft.values.steps.length },
          { value: "triggers", label: "Triggers", icon: Zap },
          { value: "versions", label: "Versions", icon: History, count: publishedVersion ?? 0 },
        ]}
      />
      <TheirChanges draft={draft} />
      {part === "steps" && <Builder draft={draft} stepName={detail} />}
      {part === "triggers" && (
        <>
          <Exposure workflow={stored} inputs={summary?.inputs ?? []} />
          <Schedules workflow={stored} inputs={summary?.inputs ?? []} open={detail} />
        </>
      )}
      {part === "versions" && <Versions draft={draft} chosen={detail} />}
      {dialog === "publish" && <PublishDialog draft={draft} onClose={close} />}
      {dialog === "run" && summary && <RunDialog workflow={summary} onClose={close} />}
    </Page>
  );
}

async function remove({ id, name, expose }: Stored): Promise<void> {
  const schedules = (await call("listWorkflowSchedules", { id })).items.map((it) => `The schedule “${it.name}”`);
  const isDeleted = await confirm({
    title: `Delete ${name}?`,
    text: "Its runs are kept. This cannot be undone.",
    dependents: [...(expose ? [`The MCP tool run_${expose.toolName}`] : []), ...schedules],
    action: "Delete workflow",
    danger: true,
    run: () => request("deleteWorkflow", { id }),
  });
  if (!isDeleted) return;
  navigate("/workflows");
  // Once the page has gone, or it would ask for what was just deleted.
  setTimeout(refresh);
  toast.success(`Deleted ${name}`);
}

function TheirChanges({ draft }: { draft: Draft }): JSX.Element | null {
  if (!draft.outdatedBase) return null;
  return (
    <Conflict
      noun="workflow"
      keepLabel="Keep mine, and drop these changes"
      onKeepMine={draft.overrule}
      onUseTheirs={draft.discard}
    >
      <Changes before={draft.outdatedBase} after={draft.stored} />
    </Conflict>
  );
}
