import { Cpu } from "lucide-preact";
import type { JSX } from "preact";
import { formatCost, type ScreenProps } from "@/lib";
import { Badge, Badges, Entries, type Entry } from "@/ui";
import { usersOf } from "../agents/dependents";
import { ModelFields } from "./fields";
import { serverOf } from "./servers";

function prices({ kind, inputPrice = 0, outputPrice = 0 }: Entry<"Model">): JSX.Element {
  if (inputPrice + outputPrice === 0) return <span class="muted">—</span>;
  const shown = kind === "chat" ? [inputPrice, outputPrice] : [inputPrice];
  return <span class="number">{shown.map(formatCost).join(" / ")}</span>;
}

export default function Models({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Model"
      list="listModels"
      noun="model"
      base="/models"
      path={path}
      title="Models"
      description="The LLMs that agents think with, and which data each may see."
      icon={Cpu}
      pitch="Add Anthropic, OpenAI, Gemini or a server of your own, and workflows can have model steps and people can chat."
      blank={{ name: "", model: "", kind: "chat", provider: "anthropic" }}
      consequence="Whatever names it fails until it names another. Its usage stays on record."
      dependents={(model) => usersOf("model", model.name)}
      columns={[
        {
          title: "Model",
          width: "32%",
          cell: (model) => (
            <span class="row">
              <span class="mono truncate">{model.model}</span>
              {model.kind === "embedding" && <Badge tone="info">Embeddings</Badge>}
              {model.default && <Badge tone="accent">Default</Badge>}
            </span>
          ),
        },
        { title: "Provider", secondary: true, cell: (model) => serverOf(model)?.label },
        { title: "Cleared for", cell: (model) => <Badges mono max={2} items={model.allowedLabels ?? []} /> },
        { title: "Per 1M tokens", align: "right", width: "130px", secondary: true, cell: prices },
      ]}
    >
      {(form, model) => <ModelFields {...{ form, model }} />}
    </Entries>
  );
}
