// Registering one tool by hand, for an API that has no description.
import type { JSX } from "preact";
import { type Body, call, type Item } from "@/api";
import { keepingQuery, navigate } from "@/lib";
import { Button, JsonField, Panel, SelectField, TextField, toast, useForm } from "@/ui";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

export function NewTool({ resources, onClose }: { resources: Item<"listResources">[]; onClose(): void }): JSX.Element {
  const form = useForm<Body<"createTool">>({
    resourceId: new URLSearchParams(location.search).get("resource") ?? "",
    name: "",
    description: "",
    method: "GET",
    inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
  });
  const open = resources.filter(({ kind }) => kind === "openapi" || kind === "mcp");
  const isRest = open.find(({ id }) => id === form.values.resourceId)?.kind !== "mcp";
  const create = async (): Promise<void> => {
    const tool = await call("createTool", { body: { ...form.values, ...(!isRest && { method: null, path: null }) } });
    toast.success(`Registered ${tool.name}`);
    navigate(keepingQuery(`/tools/${tool.id}`), { replace: true });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy}>
        Register tool
      </Button>
    </>
  );
  return (
    <Panel
      title="Register a tool"
      subtitle="For an operation that no description covers."
      onSubmit={create}
      {...{ form, footer, onClose }}
    >
      <SelectField<string>
        label="Resource"
        required
        placeholder="Choose one"
        options={open.map(({ id, name }) => ({ value: id, label: name }))}
        {...form.bind("resourceId")}
      />
      <TextField
        label="Name"
        required
        mono
        placeholder="getReceipt"
        hint={isRest ? "The resource’s prefix goes before it." : "As its server knows it."}
        {...form.bind("name")}
      />
      <TextField
        label="Description"
        required
        rows={2}
        hint="A model reads this to decide when to call it."
        {...form.bind("description")}
      />
      {isRest && (
        <div class="columns">
          <SelectField<string> label="Method" options={METHODS} {...form.bind("method")} />
          <TextField label="Path" required mono placeholder="/receipts/{id}" {...form.bind("path")} />
        </div>
      )}
      <JsonField label="Input schema" {...form.bind("inputSchema")} />
    </Panel>
  );
}
