// Calling a tool from a form, or asking what would happen if someone else did.
import { ExternalLink, Inbox, Route } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, can, me, type Schemas } from "@/api";
import { useUserNames } from "@/catalog";
import { formatDuration, isObject, type JsonObject, parseIfJson, sentenceCase } from "@/lib";
import {
  ArgumentsField,
  Badge,
  Button,
  DecisionTrail,
  Empty,
  type FormOf,
  JsonView,
  Notice,
  Section,
  SelectField,
  useForm,
} from "@/ui";

type Tool = Schemas["Tool"];

interface Result extends Partial<Omit<Schemas["ToolTrial"], "reply">> {
  outcome: Schemas["Outcome"];
  decisions: Schemas["Decision"][];
  /** Absent from an explanation. */
  reply?: unknown;
  error?: string | null;
}

interface Trial {
  /** `user` is empty for a real call. */
  form: FormOf<{ arguments: JsonObject; user: string }>;
  result: Result | undefined;
  isDry: boolean;
  caution: string;
  run(): Promise<void>;
}

export const mayCall = (): boolean => can("toolgate:call-tools");

export function useTrial(tool: Tool): Trial {
  const form = useForm({ arguments: {} as JsonObject, user: "" });
  const [result, setResult] = useState<Result>();
  const { user, arguments: given } = form.values;
  const isDry = user !== "" || !mayCall();
  const run = async (): Promise<void> => {
    setResult(undefined);
    if (isDry) return setResult(await call("explainCall", { body: { user, tool: tool.name, arguments: given } }));
    const trial = await call("tryTool", { id: tool.id, body: { arguments: given } });
    setResult({ ...trial, reply: parseIfJson(trial.reply) });
  };
  const real = `A real call, as ${me.name}.${tool.readOnly ? "" : " It may change something."}`;
  return { form, result, run, isDry, caution: isDry ? "Hooks run, and nothing is sent to the API." : real };
}

/** By the name of the argument at the top. */
function problemsIn(result: Result | undefined): Record<string, string> {
  const problems = result?.outcome === "invalid_arguments" && isObject(result.reply) && result.reply.problems;
  if (!Array.isArray(problems)) return {};
  return Object.fromEntries(problems.map(({ argument, problem }) => [argument.split(/[./[]/)[0], problem]));
}

export function TryTool({ tool, trial: { form, result } }: { tool: Tool; trial: Trial }): JSX.Element {
  const users = useUserNames();
  const shown = useRef<HTMLDivElement>(null);
  // A long form may have scrolled it out of sight.
  useEffect(() => void (result && shown.current?.scrollIntoView({ block: "nearest" })), [result]);
  return (
    <>
      <p class="muted tool-description">{tool.description}</p>
      <div class="trial">
        <div class="stack">
          <ArgumentsField schema={tool.inputSchema} errors={problemsIn(result)} {...form.bind("arguments")} />
          {can("explainCall") && can("listUsers") && (
            <>
              <hr />
              <SelectField<string>
                label="Caller"
                hint="A dry run shows what each stage would decide for someone else."
                required={!mayCall()}
                placeholder={mayCall() ? "Me, for real" : "Choose someone"}
                options={users.map((name) => ({ value: name, label: `A dry run as ${name}` }))}
                {...form.bind("user")}
              />
            </>
          )}
        </div>
        <div class="stack" role="status" ref={shown}>
          {result ? (
            <Outcome {...result} />
          ) : (
            <Empty compact icon={Route} title="See each stage decide">
              {mayCall()
                ? "The call takes the same path as one from an agent, and goes on record."
                : "You cannot call it here, but can see what would become of someone else’s call."}
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}

function Outcome({ outcome, decisions, reply, error, durationMicros, upstreamMicros }: Result): JSX.Element {
  const waits = ["approval_pending", "step_up_required", "connection_required"].includes(outcome);
  const title = (
    <span class="row">
      Result
      <Badge dot tone={outcome === "ok" ? "success" : waits ? "warning" : "danger"}>
        {outcome === "ok" ? (reply === undefined ? "Would be sent" : "OK") : sentenceCase(outcome)}
      </Badge>
    </span>
  );
  const took = durationMicros !== undefined && <span class="muted small">{formatDuration(durationMicros / 1000)}</span>;
  return (
    <Section title={title} actions={took}>
      <DecisionTrail {...{ decisions, outcome, upstreamMicros }} />
      {error && <Notice title="The caller would be told">{error}</Notice>}
      {waits && isObject(reply) ? <NextStep failure={reply} /> : reply !== undefined && <JsonView value={reply} />}
    </Section>
  );
}

/** Toolgate's own refusal, so its link is one of Toolgate's pages. */
function NextStep({ failure: { code, approval_id, url } }: { failure: JsonObject }): JSX.Element {
  if (code === "approval_pending") {
    const open = (
      <Button small icon={Inbox} href={`/inbox/${approval_id}`}>
        Open the request
      </Button>
    );
    return (
      <Notice tone="warning" action={open}>
        It runs once it is approved.
      </Notice>
    );
  }
  const open = (
    <Button small icon={ExternalLink} href={`${url}`} target="_blank">
      {code === "step_up_required" ? "Confirm" : "Connect"}
    </Button>
  );
  return (
    <Notice tone="warning" action={open}>
      {code === "step_up_required" ? "Confirm who you are" : "Connect your own account"}, then call it again.
    </Notice>
  );
}
