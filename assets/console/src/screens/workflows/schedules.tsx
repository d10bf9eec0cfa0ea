import { CalendarClock, Plus } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, me, type Schemas, useList, useQuery } from "@/api";
import { formatTime, navigate, useDebounced } from "@/lib";
import {
  Badge,
  Button,
  Card,
  ChoiceField,
  type Draft,
  Empty,
  EntryPanel,
  type FormOf,
  Loaded,
  Ownership,
  Section,
  SelectField,
  SwitchField,
  TextField,
  Time,
  toast,
  useReadOnly,
} from "@/ui";
import { pathOf, type Stored } from "./draft";
import { InputFields } from "./run";

const REFRESH_MILLISECONDS = 10_000;
const PRESETS = {
  Hourly: "0 * * * *",
  Daily: "0 9 * * *",
  Weekdays: "0 9 * * MON-FRI",
  Weekly: "0 9 * * MON",
  Monthly: "0 9 1 * *",
};
const MISSED = [
  { value: "run_once", label: "Catch up", description: "One run makes up for all that were missed." },
  { value: "skip", label: "Skip", description: "It waits for its next time." },
] as const;

type Input = Schemas["WorkflowInput"];

/** `open` is a schedule's id, or `new`. */
export function Schedules({
  workflow,
  inputs,
  open,
}: {
  workflow: Stored;
  inputs: Input[];
  open: string | undefined;
}): JSX.Element {
  const base = `${pathOf(workflow.id)}/triggers`;
  const query = useList("listWorkflowSchedules", { id: workflow.id }, { every: REFRESH_MILLISECONDS });
  const isPublished = workflow.publishedVersion !== null;
  const create = isPublished && can("createSchedule") && (
    <Button small={Boolean(query.data?.length)} icon={Plus} href={`${base}/new`}>
      New schedule
    </Button>
  );
  const blank: Draft<"Schedule"> = {
    name: "",
    workflow: workflow.name,
    cron: PRESETS.Weekdays,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    runAs: me.name,
    missed: "run_once",
  };
  return (
    <Card
      flush
      title="Schedules"
      description="Start it by itself, at set times."
      actions={Boolean(query.data?.length) && create}
    >
      <Loaded query={query}>
        {(schedules) =>
          schedules.length > 0 ? (
            schedules.map((schedule) => (
              <ScheduleRow key={schedule.id} schedule={schedule} href={`${base}/${schedule.id}`} />
            ))
          ) : (
            <Empty compact icon={CalendarClock} title="No schedules" action={create}>
              {isPublished ? "Each run acts as a user or a service account." : "Publish it first."}
            </Empty>
          )
        }
      </Loaded>
      {open && (
        <EntryPanel
          kind="Schedule"
          noun="schedule"
          id={open}
          blank={blank}
          consequence="Runs that it has started go on."
          onClose={() => navigate(base)}
        >
          {(form) => <ScheduleFields form={form} inputs={inputs} />}
        </EntryPanel>
      )}
    </Card>
  );
}

function ScheduleRow({ schedule, href }: { schedule: Schemas["ScheduleStatus"]; href: string }): JSX.Element {
  const { id, name, inWords, timeZone, runAs, enabled, declared, nextAt, last } = schedule;
  const toggle = (enabled: boolean): unknown => call("updateSchedule", { id, body: { enabled } }).catch(toast.error);
  return (
    <div class="list-row wrap">
      <span class="icon-tile">
        <CalendarClock />
      </span>
      <div class="grow">
        <div class="row">
          <a class="strong truncate" href={href}>
            {name}
          </a>
          <Ownership entry={schedule} />
        </div>
        <div class="muted small">
          {inWords.replace(/\.$/, "")} · {timeZone} · as {runAs}
        </div>
        {last?.problem && (
          <div class="small toned tone-danger">
            No run started at {formatTime(last.dueAt)}. {last.problem}
          </div>
        )}
      </div>
      {last?.runId && (
        <a class="small" href={`/runs/${last.runId}`}>
          Last run <Time value={last.dueAt} />
        </a>
      )}
      {enabled ? (
        <span class="muted small">
          Next <Time value={nextAt} />
        </span>
      ) : (
        <Badge>Paused</Badge>
      )}
      <SwitchField
        label={`${name} is on`}
        hideLabel
        disabled={declared || !can("updateSchedule")}
        value={enabled}
        onChange={toggle}
      />
    </div>
  );
}

function ScheduleFields({ form, inputs }: { form: FormOf<Draft<"Schedule">>; inputs: Input[] }): JSX.Element {
  const { cron, timeZone = "UTC" } = form.values;
  const isLocked = useReadOnly();
  const preview = useQuery("previewSchedule", { body: { cron: useDebounced(cron), timeZone } }, { keep: true });
  const users = useList("listUsers", can("listUsers") && {}).data ?? [me];
  const next = new Intl.DateTimeFormat("en", {
    timeZone,
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
  return (
    <>
      <TextField label="Name" required autofocus placeholder="Weekday mornings" {...form.bind("name")} />
      <div class="stack tight">
        <TextField
          label="When"
          required
          mono
          hint={preview.data?.inWords}
          {...form.bind("cron")}
          error={form.errorAt("cron") ?? preview.error?.message}
        />
        {!isLocked && (
          <div class="row wrap">
            {Object.entries(PRESETS).map(([label, preset]) => (
              <Button key={label} small onClick={() => form.set({ cron: preset })}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
      <SelectField<string>
        label="Time zone"
        options={["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")]}
        hint={
          preview.data &&
          `Next: ${preview.data.next
            .slice(0, 3)
            .map((time) => next.format(new Date(time)))
            .join(" · ")}`
        }
        {...form.bind("timeZone")}
      />
      <SelectField<string>
        label="Run as"
        hint="Only those who can act as this user can then publish the workflow."
        options={users.map(({ name }) => name)}
        {...form.bind("runAs")}
      />
      <ChoiceField<Schemas["Missed"]> label="If Toolgate was down" options={MISSED} {...form.bind("missed")} />
      <Section title={inputs.length > 0 && "Inputs"}>
        <InputFields inputs={inputs} form={form} />
      </Section>
    </>
  );
}
