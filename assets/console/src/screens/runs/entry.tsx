// One entry of a timeline, in full.
import type { JSX } from "preact";
import { useQuery } from "@/api";
import { formatCost, formatNumber, formatTime, isObject, parseIfJson } from "@/lib";
import { Badge, Badges, CodeBlock, Facts, JsonView, Loaded, Notice, Panel, Section } from "@/ui";
import { Markdown } from "@/ui/markdown";
import { type Entry, identityOf } from "./live";
import { formatElapsed } from "./run";
import { describe, ENTRY_STATES, type Turn, turnOf } from "./wording";

export function EntryDetail({ runId, entry, onClose }: { runId: string; entry: Entry; onClose(): void }): JSX.Element {
  // The stream leaves out large values, and the output that a step shares with its last call.
  const isPartial = Boolean(entry.omittedBytes || entry.outputOf);
  const whole = useQuery("getRunTimeline", isPartial && { id: runId, query: { key: entry.key } });
  const { label, tone } = ENTRY_STATES[entry.state];
  const problem = entry.message ?? entry.failure?.error;
  const subtitle = entry.key === entry.step ? `A ${entry.name} step` : `In the step "${entry.step}"`;
  return (
    <Panel
      wide
      title={describe(entry).title}
      subtitle={subtitle}
      badges={
        <Badge dot tone={tone}>
          {label}
        </Badge>
      }
      onClose={onClose}
    >
      {Boolean(problem) && <Notice tone={tone}>{String(problem)}</Notice>}
      <Facts
        items={{
          Started: formatTime(entry.startedAt),
          Duration: entry.endedAt && formatElapsed(entry.startedAt, entry.endedAt),
          Attempt: entry.attempt > 1 && entry.attempt,
          Labels: entry.labels?.length ? <Badges items={entry.labels} max={10} /> : undefined,
          Approval: entry.approvalId && <a href={`/inbox/${entry.approvalId}`}>Open the request</a>,
          "Resolved by": entry.resolvedBy,
          "Child run": childOf(entry) && <a href={`/runs/${childOf(entry)}`}>Open the run</a>,
        }}
      />
      {isPartial ? (
        <Loaded query={whole}>
          {({ items }) => <Values entry={items.find((it) => identityOf(it) === identityOf(entry)) ?? entry} />}
        </Loaded>
      ) : (
        <Values entry={entry} />
      )}
    </Panel>
  );
}

const childOf = ({ kind, name, output }: Entry): string | undefined =>
  kind === "effect" && name === "child run" && isObject(output) ? String(output.runId) : undefined;

function Values({ entry }: { entry: Entry }): JSX.Element {
  const [turn, isCall] = [turnOf(entry), entry.kind === "call"];
  if (turn) return <ModelTurn turn={turn} />;
  const parts: [string, unknown][] = [
    [isCall ? "Arguments" : "Item", entry.input],
    [isCall ? "Result" : entry.name === "prompt" ? "Text" : "Output", entry.output],
    ["What it answered", entry.failure?.body || undefined],
    ["Log", entry.logs?.join("\n")],
  ];
  return (
    <>
      {parts
        .filter(([, value]) => value !== undefined)
        .map(([title, value]) => (
          <Section key={title} title={title}>
            <JsonView value={value} />
          </Section>
        ))}
    </>
  );
}

function ModelTurn({ turn: { reply, withheld } }: { turn: Turn }): JSX.Element {
  const { model, usage, said } = reply;
  return (
    <>
      <Section title="Usage">
        <Facts
          items={{
            Model: model,
            "Tokens in": formatNumber(usage.inputTokens),
            "Tokens out": formatNumber(usage.outputTokens),
            Cost: usage.cost > 0 && formatCost(usage.cost),
          }}
        />
      </Section>
      {said.text && (
        <Section title="It said">
          <Markdown text={said.text} />
        </Section>
      )}
      {said.calls.map((call) => (
        <Section key={call.id} title={`It asked for ${call.name}`}>
          <JsonView value={parseIfJson(call.arguments)} />
        </Section>
      ))}
      {withheld.length > 0 && (
        <Section title="Tools that it was not offered">
          <CodeBlock text={withheld.join("\n")} />
        </Section>
      )}
    </>
  );
}
