import type { JSX } from "preact";
import { call, useQuery } from "@/api";
import { plural } from "@/lib";
import { Button, Dialog, Disclosure, Loaded, TextField, toast, useForm } from "@/ui";
import { type Draft, errorsAmong } from "./draft";
import { ProblemList } from "./problems";
import { Changes } from "./versions";

export function PublishDialog({ draft, onClose }: { draft: Draft; onClose(): void }): JSX.Element {
  const { id, expose, publishedVersion } = draft.stored;
  const form = useForm({ note: "" });
  // The draft's own problems are a moment behind the typing.
  const check = useQuery("checkWorkflow", { body: { ...draft.values, expose } }, { keep: true });
  const latest = useQuery("listWorkflowVersions", { id, query: { limit: 1 } }).data?.items[0];
  const errors = errorsAmong(check.data?.problems ?? []).length;
  const publish = async (): Promise<void> => {
    const { version } = await draft.save();
    const { number } = await call("publishWorkflow", { id, body: { ...form.values, version } });
    onClose();
    toast.success(`Published version ${number}`);
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy} disabled={!check.data || errors > 0}>
        Publish version {(publishedVersion ?? 0) + 1}
      </Button>
    </>
  );
  const subtitle =
    errors > 0 ? `Fix ${plural(errors, "error")} first.` : "New runs use it. Those under way stay on their version.";
  return (
    <Dialog title={`Publish ${draft.values.name}`} onSubmit={publish} {...{ subtitle, form, footer, onClose }}>
      <Loaded query={check}>
        {({ problems }) => problems.length > 0 && <ProblemList id={id} problems={problems} onLeave={onClose} />}
      </Loaded>
      {errors === 0 && <TextField label="What has changed" autofocus {...form.bind("note")} />}
      {errors === 0 && latest && (
        <Disclosure title={`Changes since version ${latest.number}`} open>
          <Changes before={latest.workflow} after={draft.values} />
        </Disclosure>
      )}
    </Dialog>
  );
}
