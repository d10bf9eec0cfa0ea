// What stands in for the figures until the first call.
import { Check } from "lucide-preact";
import type { JSX } from "preact";
import { can, useList } from "@/api";
import { classes } from "@/lib";
import { Button, Card } from "@/ui";

export function Checklist(): JSX.Element {
  const resources = useList("listResourceHealth", can("listResourceHealth") && {}).data ?? [];
  const tokens = useList("listMyTokens").data ?? [];
  const consents = useList("listMyConsents").data ?? [];
  const [first] = resources;
  const steps = [
    { title: "Create your account", text: "You are signed in.", isDone: true },
    {
      title: "Add an API",
      text: "Give Toolgate an OpenAPI or GraphQL description, or an MCP server. Its operations become tools.",
      isDone: resources.some(({ activeToolCount }) => activeToolCount > 0),
      action: first
        ? { label: "Import its tools", href: `/resources/${first.resourceId}` }
        : can("createResource") && { label: "Add a resource", href: "/resources/new" },
    },
    {
      title: "Connect a client",
      text: "Claude Code, Cursor, VS Code and ChatGPT all take the same address.",
      isDone: tokens.length + consents.length > 0,
      action: can("toolgate:use-mcp-server") && { label: "Connect a client", href: "/connect" },
    },
    {
      title: "Make a call",
      text: "Ask your client to use a tool, or try one here. This page then shows your calls as they come.",
      isDone: false,
      action: can("listTools") && can("toolgate:call-tools") && { label: "Try a tool", href: "/tools" },
    },
  ];
  const next = steps.find(({ isDone }) => !isDone);
  const done = steps.filter(({ isDone }) => isDone).length;
  return (
    <Card
      flush
      title="Get started"
      actions={
        <span class="muted small">
          {done} of {steps.length} done
        </span>
      }
    >
      {steps.map((step, index) => (
        <div key={step.title} class={classes("list-row overview-step", step.isDone && "done", step === next && "next")}>
          <span class="overview-mark">{step.isDone ? <Check role="img" aria-label="Done" /> : index + 1}</span>
          <div class="grow">
            <h3>{step.title}</h3>
            <p class="muted">{step.text}</p>
          </div>
          {step.action && !step.isDone && (
            <Button kind={step === next ? "primary" : "secondary"} href={step.action.href}>
              {step.action.label}
            </Button>
          )}
        </div>
      ))}
    </Card>
  );
}
