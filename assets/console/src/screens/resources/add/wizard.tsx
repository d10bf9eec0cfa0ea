// Adding a resource: say where it is, choose among its tools, import them. Nothing is saved before the last step.
import { ArrowLeft, Check, Download } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "@/api";
import { classes, navigate, plural, useAddress } from "@/lib";
import { Button, changesBetween, Page, useForm } from "@/ui";
import { Chooser, choiceOf, describeChoice, selectedAmong } from "../choose";
import type { ResourceDraft } from "../kinds";
import { ImportNotes } from "../notes";
import type { Upload } from "../upload";
import { Importing } from "./importing";
import { Source, type SourceValues } from "./source";

const STEPS = ["Source", "Choose tools", "Import"];

export interface Request {
  resource: ResourceDraft;
  upload: Upload | undefined;
}

/** What the form holds, without what its kind and its source do not use. */
function requestOf({ from, upload, ...values }: SourceValues): Request {
  const { name, kind, labels } = values;
  const isDescribed = kind === "openapi" || kind === "graphql";
  const used =
    kind === "platform"
      ? { name, kind, labels }
      : { ...values, spec: isDescribed && from === "url" ? values.spec : null };
  return {
    resource: changesBetween({}, used) as ResourceDraft,
    upload: isDescribed && from !== "url" ? upload : undefined,
  };
}

export function AddResource(): JSX.Element {
  const form = useForm<SourceValues>({ name: "", kind: "openapi", auth: "none", from: "url" });
  const [seen, setSeen] = useState<Request & { preview: Schemas["Preview"] }>();
  const [names, setNames] = useState<string[]>([]);
  const [isImporting, setImporting] = useState(false);
  // The second step has an address, so that the back button returns to the form.
  const isChoosing = useAddress().searchParams.has("choose");
  const step = isImporting ? 2 : seen && isChoosing ? 1 : 0;
  const request = requestOf(form.values);
  const choose = (preview: Schemas["Preview"]): void => {
    setSeen({ ...request, preview });
    setNames(selectedAmong(preview.tools));
    navigate("/resources/new?choose");
  };
  const tools = seen?.preview.tools ?? [];
  return (
    <Page
      title="Add a resource"
      parent={{ label: "Resources", href: "/resources" }}
      width={step === 1 ? "wide" : "narrow"}
    >
      <ol class="steps row wrap" aria-label="Steps">
        {STEPS.map((title, at) => (
          <li key={title} class={classes("row", at < step && "done")} aria-current={at === step ? "step" : undefined}>
            <span>{at < step ? <Check /> : at + 1}</span>
            {title}
          </li>
        ))}
      </ol>
      {step === 0 && <Source {...{ form, request }} onPreview={choose} />}
      {step === 1 && seen && (
        <>
          <ImportNotes {...seen.preview} />
          <Chooser operations={tools} value={names} onChange={setNames} />
          <div class="wizard-footer row">
            <Button icon={ArrowLeft} href="/resources/new">
              Back
            </Button>
            <span class="grow muted" role="status">
              {describeChoice(tools, names)}. You can change this later.
            </span>
            <Button
              kind="primary"
              icon={Download}
              disabled={names.length === 0 && tools.length > 0}
              onClick={() => setImporting(true)}
            >
              Import {plural(names.length, "tool")}
            </Button>
          </div>
        </>
      )}
      {step === 2 && seen && (
        <Importing
          resource={{ ...seen.resource, ...choiceOf(tools, names) }}
          upload={seen.upload}
          onBack={() => setImporting(false)}
        />
      )}
    </Page>
  );
}
