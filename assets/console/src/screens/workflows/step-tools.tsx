// A step's allowlist: for a model, each tool's confirmation mode; otherwise, each call's arguments.
import { ArrowDown, ArrowUp, Plus, SearchX, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Schemas, useQuery } from "@/api";
import { ASKS_FIRST, RUNS_AT_ONCE } from "@/catalog";
import { useDebounced } from "@/lib";
import { Badge, Button, Dialog, Empty, Loaded, Menu, Section, SelectField, TextField, useReadOnly } from "@/ui";
import { Arguments } from "./arguments";
import { errorAt, type Problem } from "./draft";
import type { Step } from "./steps";

const MAX_FOUND = 30;

type Use = Schemas["StepTool"];

interface ToolsProps {
  step: Step;
  /** The step's own, as problems name it. */
  path: string;
  problems: Problem[];
  variables: string[];
  onChange(tools: Use[]): void;
}

export function StepTools({ step, path, problems, variables, onChange }: ToolsProps): JSX.Element {
  const { tools } = step;
  const isLocked = useReadOnly();
  const isModel = step.kind === "model";
  const [isPicking, setPicking] = useState(false);
  const add = (tool: Schemas["Tool"]): void => {
    onChange([...tools, { tool: tool.name, confirmation: "Auto", args: {} }]);
    setPicking(false);
  };
  const row = (use: Use, at: number): JSX.Element => {
    const moveTo = (to: number): void => onChange(tools.toSpliced(at, 1).toSpliced(to, 0, use));
    const change = (changes: Partial<Use>): void => onChange(tools.with(at, { ...use, ...changes }));
    const errorOf = (field: string): string | undefined => errorAt(problems, `${path}.tools[${at}].${field}`);
    return (
      <li key={`${at} ${use.tool}`} class="stack tight" aria-label={use.tool}>
        <div class="row">
          <span class="mono strong truncate grow">{use.tool}</span>
          {isModel && (
            <SelectField<Use["confirmation"]>
              label={`Mode of ${use.tool}`}
              hideLabel
              options={[RUNS_AT_ONCE, ASKS_FIRST]}
              value={use.confirmation}
              onChange={(confirmation) => change({ confirmation })}
            />
          )}
          {!isLocked && (
            <Menu
              label={`Actions for ${use.tool}`}
              items={[
                at > 0 && { label: "Move up", icon: ArrowUp, onClick: () => moveTo(at - 1) },
                at < tools.length - 1 && { label: "Move down", icon: ArrowDown, onClick: () => moveTo(at + 1) },
                { label: "Remove", icon: X, danger: true, onClick: () => onChange(tools.toSpliced(at, 1)) },
              ]}
            />
          )}
        </div>
        <Refusal message={errorOf("tool")} />
        {!isModel && (
          <Arguments
            use={use}
            variables={at > 0 ? ["previous", ...variables] : variables}
            errorOf={errorOf}
            onChange={(args) => change({ args })}
          />
        )}
      </li>
    );
  };
  return (
    <Section
      title="Tools"
      description={isModel ? "The model can call these, and no others." : "The last one's result is the step's output."}
      actions={
        !isLocked && (
          <Button small icon={Plus} onClick={() => setPicking(true)}>
            Add tool
          </Button>
        )
      }
    >
      {tools.length > 0 ? (
        <ol class="workflows-rows">{tools.map(row)}</ol>
      ) : (
        <Refusal message={errorAt(problems, `${path}.tools`)} />
      )}
      {isPicking && (
        <ToolPicker
          except={isModel ? tools.map(({ tool }) => tool) : []}
          onPick={add}
          onClose={() => setPicking(false)}
        />
      )}
    </Section>
  );
}

function Refusal({ message }: { message: string | undefined }): JSX.Element | null {
  return message ? (
    <p class="small toned tone-danger" role="alert">
      {message}
    </p>
  ) : null;
}

function ToolPicker(props: { except: string[]; onPick(tool: Schemas["Tool"]): void; onClose(): void }): JSX.Element {
  const [search, setSearch] = useState("");
  const query = { search: useDebounced(search.trim()), status: "Active" as const, limit: MAX_FOUND };
  const found = useQuery("listTools", { query }, { keep: true });
  return (
    <Dialog title="Add a tool" onClose={props.onClose}>
      <TextField
        label="Search tools"
        hideLabel
        autofocus
        placeholder="Search tools"
        value={search}
        onChange={setSearch}
      />
      <div class="workflows-found">
        <Loaded query={found}>
          {({ items, nextCursor }) => (
            <>
              {items.length === 0 && (
                <Empty compact icon={SearchX} title="No active tool matches">
                  Tools come from <a href="/resources">resources</a>.
                </Empty>
              )}
              {items.map((tool) => (
                <button
                  key={tool.id}
                  type="button"
                  disabled={props.except.includes(tool.name)}
                  onClick={() => props.onPick(tool)}
                >
                  <span class="row">
                    <span class="mono strong truncate grow">{tool.name}</span>
                    {tool.method && <Badge mono>{tool.method}</Badge>}
                  </span>
                  <span class="muted small truncate">{tool.description}</span>
                </button>
              ))}
              {nextCursor && <p class="muted small">Type more of the name to find the rest.</p>}
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
