// Runs the hook as it stands in the editor, on an event made from the tools that it selects.
import { Play } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ApiError, call, type Schemas } from "@/api";
import { isObject, type JsonObject } from "@/lib";
import { Button, CodeBlock, type Draft, JsonField, JsonView, Notice, ReadOnly, Section } from "@/ui";

const TOOLS_IN_A_LIST = 3;
const EXAMPLES: Record<string, unknown> = {
  string: "text",
  number: 1,
  integer: 1,
  boolean: true,
  array: [],
  object: {},
};

interface Schema {
  type?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
}

function eventFor(on: Draft<"Hook">["on"], tools: Schemas["Tool"][]): JsonObject {
  const brief = ({ name, resource, method, readOnly }: Schemas["Tool"]) => ({ name, resource, method, readOnly });
  if (on === "list_tools") {
    return {
      tools: tools.slice(0, TOOLS_IN_A_LIST).map((tool) => ({ ...brief(tool), description: tool.description })),
    };
  }
  const [tool] = tools;
  if (!tool) return { args: {} };
  const { required = [], properties = {} } = tool.inputSchema as Schema;
  const example = (name: string): unknown =>
    properties[name]?.enum?.[0] ?? EXAMPLES[properties[name]?.type ?? ""] ?? null;
  return {
    args: Object.fromEntries(required.map((name) => [name, example(name)])),
    tool: brief(tool),
    resource: tool.resource,
  };
}

export function TestRun({ hook, tools }: { hook: Draft<"Hook">; tools: Schemas["Tool"][] }): JSX.Element {
  const [edited, setEdited] = useState<{ event: JsonObject | undefined }>();
  const [trial, setTrial] = useState<Omit<Schemas["HookTrial"], "event">>();
  const event = edited ? edited.event : eventFor(hook.on, tools);
  const run = async (): Promise<void> => {
    const { on, script, timeoutMs, allowedHosts } = hook;
    const body = { hook: { name: "Draft", on, script, timeoutMs, allowedHosts }, event };
    setTrial(await call("testHook", { body }).catch((error) => ({ error: ApiError.from(error).message, logs: [] })));
  };
  const button = (
    <Button icon={Play} onClick={run}>
      Run
    </Button>
  );
  return (
    <Section
      title="Test run"
      description="Nothing is saved and no tool is called, but its fetches are really sent."
      actions={button}
    >
      <ReadOnly when={false}>
        <div class="columns">
          <JsonField
            label="Event"
            hint="The user is you, unless the event has one."
            value={event}
            onChange={(next) => setEdited({ event: next })}
          />
          <div class="field" role="status">
            <span class="strong">Result</span>
            {trial ? <Result {...trial} /> : <p class="muted">Run it to see what it returns and logs.</p>}
          </div>
        </div>
      </ReadOnly>
    </Section>
  );
}

function Result({ result, error, logs }: Omit<Schemas["HookTrial"], "event">): JSX.Element {
  const verdict = isObject(result) && result.verdict;
  return (
    <div class="stack tight">
      {error && (
        <Notice tone="danger" title="It failed">
          {error}
        </Notice>
      )}
      {verdict === "allow" && <Notice tone="success" title="It allows the call" />}
      {verdict === "deny" && <Notice tone="warning" title="It denies the call" />}
      {result !== undefined && <JsonView value={result} />}
      {logs.length > 0 && <CodeBlock text={logs.join("\n")} />}
    </div>
  );
}
