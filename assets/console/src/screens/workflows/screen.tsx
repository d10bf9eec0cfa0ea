// `/workflows`, `/workflows/new`, `/workflows/<id>`, and below that `steps/<name>`, `triggers` and `versions`.
import type { JSX } from "preact";
import { can, useQuery } from "@/api";
import type { ScreenProps } from "@/lib";
import { Loaded, Page } from "@/ui";
import { WorkflowList } from "./list";
import { WorkflowPage } from "./workflow";
import "./workflows.css";

export default function Workflows({ path: [id, ...path] }: ScreenProps): JSX.Element {
  const isOpen = id !== undefined && id !== "new" && can("getWorkflow");
  const query = useQuery("getWorkflow", isOpen && { id });
  if (!isOpen) return <WorkflowList chosen={id} />;
  if (query.data) return <WorkflowPage key={id} read={query.data} path={path} />;
  return (
    <Page title="Workflow" parent={{ label: "Workflows", href: "/workflows" }}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
