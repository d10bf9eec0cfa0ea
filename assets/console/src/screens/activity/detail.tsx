import type { JSX } from "preact";
import { can, useQuery } from "@/api";
import { formatBytes, formatDuration, formatTime, parseIfJson, sentenceCase, withParams } from "@/lib";
import { Badges, DecisionTrail, Disclosure, Facts, JsonView, Loaded, OutcomeBadge, Panel, Section } from "@/ui";
import type { Activity } from "./log";

const VIAS: Record<string, string> = {
  mcp: "MCP",
  api: "REST API",
  oauth: "OAuth",
  cli: "Command line",
  config: "Config file",
};

export const viaOf = ({ via }: Activity): string => VIAS[via] ?? sentenceCase(via);

export const titleOf = ({ kind, tool, action }: Activity): string =>
  kind === "call" ? tool || action : sentenceCase(action);

export function ActivityPanel({ id, onClose }: { id: string; onClose(): void }): JSX.Element | null {
  const query = useQuery("getActivity", { id });
  const activity = query.data;
  if (query.loading) return null;
  return (
    <Panel
      title={activity ? titleOf(activity) : "Activity"}
      subtitle={activity && formatTime(activity.time)}
      badges={activity && <OutcomeBadge outcome={activity.outcome} />}
      onClose={onClose}
    >
      <Loaded query={query}>{(loaded) => <Detail activity={loaded} />}</Loaded>
    </Panel>
  );
}

function Detail({ activity }: { activity: Activity }): JSX.Element {
  const { kind, user, client, resource, roles, targetId, runId, reply, replyLength, durationMicros, upstreamMicros } =
    activity;
  const only = (name: string, value: string | null): JSX.Element | null =>
    value ? (
      <a href={withParams({ [name]: value }).replace(/^[^?]*/, "/activity")} title={`Show only this ${name}`}>
        {value}
      </a>
    ) : null;
  const inApi = upstreamMicros == null ? "" : `, of which ${formatDuration(upstreamMicros / 1000)} in the API`;
  const isTool = activity.action === "tools/call" && targetId && can("getTool");
  const size = (replyLength ?? 0) > 0 ? formatBytes(replyLength ?? 0) : undefined;
  return (
    <>
      <Facts
        items={{
          User: only("user", user),
          Roles: roles?.length ? <Badges items={roles} max={8} /> : null,
          Client: only("client", client),
          Through: [viaOf(activity), activity.ip, activity.country].filter(Boolean).join(" · "),
          Resource: only("resource", resource),
          Tool: isTool && <a href={`/tools/${targetId}`}>{activity.tool}</a>,
          Changed: kind === "change" && (activity.targetName ?? targetId),
          Run: runId && <a href={`/runs/${runId}`}>{activity.step ?? runId}</a>,
          Chat: activity.conversationId,
          Agent: activity.agent,
          Took: durationMicros > 0 && formatDuration(durationMicros / 1000) + inApi,
        }}
      />
      {kind === "call" && (
        <Section title="Decisions">
          <DecisionTrail decisions={activity.decisions} outcome={activity.outcome} upstreamMicros={upstreamMicros} />
        </Section>
      )}
      {activity.arguments != null && (
        <Section
          title={kind === "call" ? "Arguments" : "Request"}
          description={activity.argumentsTruncated && "Only their start is kept."}
        >
          <JsonView value={activity.arguments} />
        </Section>
      )}
      {reply && (
        <Section title="Reply" description={activity.replyTruncated ? `The start of ${size}.` : undefined}>
          <JsonView value={parseIfJson(reply)} />
        </Section>
      )}
      <Disclosure title="The whole record">
        <JsonView value={activity} depth={1} />
      </Disclosure>
    </>
  );
}
