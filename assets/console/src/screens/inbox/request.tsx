// One request, and the yes, no or answer to it.
import { Check, Pencil, Undo2, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, me, refresh, useQuery } from "@/api";
import { type JsonObject, sameJson } from "@/lib";
import {
  Badge,
  Button,
  Dialog,
  Diff,
  Facts,
  type FormOf,
  Loaded,
  Notice,
  Panel,
  Section,
  TextField,
  Time,
  toast,
  useForm,
} from "@/ui";
import { ArgumentEditor, ArgumentList } from "./arguments";
import { Standing } from "./standing";
import { type Approval, KINDS, policiesOf, STATES } from "./wording";

const REFRESH_MILLISECONDS = 3000;

interface Decision {
  /** Set while they are being edited. */
  arguments?: JsonObject | undefined;
  answer?: string;
}

export function RequestPanel({ id, onClose }: { id: string; onClose(): void }): JSX.Element | null {
  const query = useQuery("getApproval", { id }, { every: REFRESH_MILLISECONDS });
  if (query.data) return <Request request={query.data} onClose={onClose} />;
  if (!query.error) return null;
  return (
    <Panel title="No such request" onClose={onClose}>
      <Loaded query={query}>{() => null}</Loaded>
    </Panel>
  );
}

function Request({ request, onClose }: { request: Approval; onClose(): void }): JSX.Element {
  const { id, kind, state, canDecide } = request;
  const form = useForm<Decision>({});
  const [isRejecting, setRejecting] = useState(false);
  // A yes is to the arguments that were read. If someone edits them meanwhile, it is refused until theirs are seen.
  const [read, setRead] = useState(request);
  const isStale = canDecide && read.revision !== request.revision;
  const edited =
    form.values.arguments && !sameJson(form.values.arguments, read.arguments) ? form.values.arguments : undefined;
  const decide = async (): Promise<void> => {
    if (kind === "question")
      await call("answerRequest", { id, body: { answer: form.values.answer ?? "" } }).finally(refresh);
    else await call("approveRequest", { id, body: { arguments: edited, revision: read.revision } }).finally(refresh);
    toast.success(
      kind === "question" ? "Your answer was sent" : `${kind === "call" ? "Approved" : "Confirmed"} ${request.tool}`,
    );
    onClose();
  };
  const takeTheirs = (): void => {
    setRead(request);
    form.reset({});
  };
  const footer = canDecide && (
    <div class="decision">
      <Button icon={X} onClick={() => setRejecting(true)}>
        {KINDS[kind].no}
      </Button>
      <Button kind="primary" type="submit" icon={Check} busy={form.busy} disabled={isStale}>
        {KINDS[kind].yes}
        {edited && " with edits"}
      </Button>
    </div>
  );
  const badges = (
    <Badge dot tone={STATES[state].tone}>
      {STATES[state].label}
    </Badge>
  );
  return (
    <Panel
      title={kind === "question" ? "A question" : request.tool}
      onSubmit={decide}
      {...{ badges, form, footer, onClose }}
    >
      <Summary request={request} />
      {isStale && (
        <Notice
          tone="warning"
          title={`${request.editedBy} has changed the arguments`}
          action={
            <Button small onClick={takeTheirs}>
              Use these
            </Button>
          }
        >
          <Diff before={read.arguments} after={request.arguments} />
        </Notice>
      )}
      {kind === "question" ? (
        <Question {...{ request, form }} />
      ) : (
        <Arguments request={canDecide ? { ...read, canDecide } : request} {...{ form, edited }} />
      )}
      {request.flows.map((flow) => (
        <Standing key={flow.name} flow={flow} />
      ))}
      {isRejecting && <Rejection request={request} onRejected={onClose} onClose={() => setRejecting(false)} />}
    </Panel>
  );
}

function Summary({ request }: { request: Approval }): JSX.Element {
  const { state, requester, run, canDecide, flows } = request;
  const runHref =
    run &&
    (run.conversationId ? `/chat/${run.conversationId}` : can("toolgate:view-workflow-instance") && `/runs/${run.id}`);
  const isOwn = state === "pending" && !canDecide && requester === me.name;
  return (
    <>
      {STATES[state].meaning && <Notice tone={STATES[state].tone}>{STATES[state].meaning}</Notice>}
      {isOwn && (
        <Notice>
          You asked for this, and it waits for someone else. A flow can let people approve their own calls.
        </Notice>
      )}
      <Facts
        items={{
          Why:
            policiesOf(request)
              .map(({ name, description }) => (description ? `${name}: ${description}` : name))
              .join(" · ") ||
            (request.kind === "confirmation" && "A model proposes this call."),
          For: requester,
          Client: request.client,
          [run?.conversationId ? "Chat" : "Run"]: run && (runHref ? <a href={runHref}>{run.title}</a> : run.title),
          Step: !run?.conversationId && run?.step,
          Asked: <Time value={request.createdAt} />,
          [flows.some((flow) => flow.onTimeout === "approve") ? "Approves itself" : "Expires"]: request.expiresAt && (
            <Time value={request.expiresAt} />
          ),
          "Edited by": request.editedBy,
          "Decided by": request.rejectedBy ?? request.decidedBy,
          Comment: request.comment,
        }}
      />
    </>
  );
}

function Arguments({
  request,
  form,
  edited,
}: {
  request: Approval;
  form: FormOf<Decision>;
  edited: JsonObject | undefined;
}): JSX.Element {
  const { value, onChange, error } = form.bind("arguments");
  if (!value || !request.canDecide) {
    const edit = request.canDecide && (
      <Button small icon={Pencil} onClick={() => onChange(request.arguments)}>
        Edit
      </Button>
    );
    return (
      <Section title="Arguments" actions={edit}>
        <ArgumentList value={request.arguments} />
        {error && <Notice tone="danger">{error}</Notice>}
      </Section>
    );
  }
  return (
    <>
      <ArgumentEditor tool={request.tool} original={request.arguments} {...{ value, onChange }} />
      {edited && <Diff before={request.arguments} after={edited} />}
      {error && <Notice tone="danger">{error}</Notice>}
      <div>
        <Button small kind="ghost" icon={Undo2} onClick={() => form.reset({})}>
          Undo the edits
        </Button>
      </div>
    </>
  );
}

function Question({ request, form }: { request: Approval; form: FormOf<Decision> }): JSX.Element {
  const { question, choices, answer, canDecide } = request;
  return (
    <Section>
      <blockquote class="question">{question}</blockquote>
      {answer && <Facts items={{ Answer: answer }} />}
      {canDecide && choices.length > 0 && (
        <div class="chips answers">
          {choices.map((choice) => (
            <button
              key={choice}
              type="button"
              aria-pressed={choice === form.values.answer}
              onClick={() => form.set({ answer: choice })}
            >
              {choice}
            </button>
          ))}
        </div>
      )}
      {canDecide && <TextField label="Your answer" required rows={3} {...form.bind("answer")} />}
    </Section>
  );
}

function Rejection({
  request,
  onRejected,
  onClose,
}: {
  request: Approval;
  onRejected(): void;
  onClose(): void;
}): JSX.Element {
  const form = useForm({ comment: "" });
  const verb = KINDS[request.kind].no;
  const reject = async (): Promise<void> => {
    await call("rejectRequest", { id: request.id, body: { comment: form.values.comment || null } });
    toast.success(request.kind === "question" ? "Declined" : `Rejected ${request.tool}`);
    onRejected();
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="danger" type="submit" busy={form.busy}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`${verb} this ${request.kind === "question" ? "question" : "call"}?`}
      onSubmit={reject}
      {...{ form, footer, onClose }}
    >
      <TextField
        label="Reason"
        rows={2}
        autofocus
        hint="Optional. The caller gets it, so a model can try another way."
        {...form.bind("comment")}
      />
    </Dialog>
  );
}
