// One tool. What is typed in a tab is kept here, so that changing tabs loses nothing.
import { KeyRound, Play, Settings2, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { can, type Schemas, useQuery } from "@/api";
import { RequestLine } from "@/catalog";
import { keepingQuery, navigate } from "@/lib";
import { Badge, Button, Loaded, Panel, Tabs } from "@/ui";
import { ToolAccess } from "./access";
import { deleteTool, ToolSettings, useToolEditor } from "./settings";
import { mayCall, TryTool, useTrial } from "./try";

interface PanelProps {
  id: string;
  tab: string | undefined;
  onClose(): void;
}

export function ToolPanel(props: PanelProps): JSX.Element | null {
  const tool = useQuery("getTool", { id: props.id });
  if (tool.data) return <LoadedPanel {...props} tool={tool.data} />;
  if (!tool.error) return null;
  return (
    <Panel title="No such tool" wide onClose={props.onClose}>
      <Loaded query={tool}>{() => null}</Loaded>
    </Panel>
  );
}

function LoadedPanel({
  tool,
  tab = mayCall() ? "try" : "settings",
  onClose,
}: PanelProps & { tool: Schemas["Tool"] }): JSX.Element {
  const editor = useToolEditor(tool);
  const trial = useTrial(tool);
  const mayTry = mayCall() || (can("explainCall") && can("listUsers"));
  const isTrying = mayTry && tab === "try";
  const tabs = [
    ...(mayTry ? [{ value: "try", label: "Try", icon: Play }] : []),
    { value: "settings", label: "Settings", icon: Settings2 },
    { value: "access", label: "Access", icon: KeyRound },
  ];
  const tryFooter = (
    <>
      <span class="grow muted small">{trial.caution}</span>
      <Button kind="primary" type="submit" icon={Play} busy={trial.form.busy}>
        {trial.isDry ? "Explain" : "Call tool"}
      </Button>
    </>
  );
  const settingsFooter = tab === "settings" && editor.mayEdit && (
    <>
      <span class="grow">
        <Button kind="ghost" icon={Trash2} onClick={() => deleteTool(tool, onClose)}>
          Delete
        </Button>
      </span>
      <Button kind="primary" type="submit" busy={editor.form.busy} disabled={!editor.form.dirty}>
        Save
      </Button>
    </>
  );
  const badges = (
    <>
      {tool.status !== "Active" && <Badge dot>Disabled</Badge>}
      {tool.readOnly && <Badge tone="info">Only reads</Badge>}
    </>
  );
  const subtitle = (
    <span class="row tool-subtitle">
      <a href={`/resources/${tool.resourceId}`}>{tool.resource}</a>
      <RequestLine tool={tool.selection ? { ...tool, method: tool.readOnly ? "GET" : "POST" } : tool} />
    </span>
  );
  return (
    <Panel
      wide
      title={tool.name}
      form={isTrying ? { ...trial.form, dirty: editor.form.dirty } : editor.form}
      onSubmit={isTrying ? trial.run : editor.save}
      footer={isTrying ? tryFooter : settingsFooter}
      {...{ badges, subtitle, onClose }}
    >
      <Tabs
        label="Tool"
        tabs={tabs}
        value={tab}
        onChange={(next) => navigate(keepingQuery(`/tools/${tool.id}/${next}`), { replace: true })}
      />
      {isTrying && <TryTool tool={tool} trial={trial} />}
      {tab === "settings" && <ToolSettings tool={tool} editor={editor} />}
      {tab === "access" && <ToolAccess tool={tool} />}
    </Panel>
  );
}
