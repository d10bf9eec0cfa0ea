// A description that comes from the user's own machine: as files, as a folder, or pasted.
import { FileCheck, FolderOpen, UploadCloud } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Body, call } from "@/api";
import { classes, formatBytes, plural } from "@/lib";
import { Button, Dialog, Field, TextField, toast, useForm } from "@/ui";
import type { Resource } from "./kinds";
import { describeChanges } from "./notes";

export type Upload = Body<"importTools">;

const MAX_BYTES = 64 << 20;
const EXTENSIONS = [".json", ".yaml", ".yml", ".graphql", ".graphqls", ".gql"];
/** What marks the one file that the others belong to. */
const ROOT = /^["']?(openapi|swagger)["']?\s*:|"(openapi|swagger|__schema)"\s*:|^\s*(schema|type\s+Query)\b/m;

async function readFiles(chosen: File[]): Promise<{ upload: Upload; name: string; bytes: number }> {
  const wanted =
    chosen.length > 1 ? chosen.filter((file) => EXTENSIONS.some((it) => file.name.toLowerCase().endsWith(it))) : chosen;
  const bytes = wanted.reduce((sum, file) => sum + file.size, 0);
  if (bytes > MAX_BYTES) throw new Error(`A description has at most ${formatBytes(MAX_BYTES)} in all.`);
  const read = await Promise.all(
    wanted.map(async (file) => ({ path: file.webkitRelativePath || file.name, text: await file.text() })),
  );
  const depth = ({ path }: { path: string }): number => path.split("/").length;
  const root =
    read.toSorted((a, b) => depth(a) - depth(b)).find(({ text }) => ROOT.test(text)) ??
    (read.length === 1 ? read[0] : undefined);
  if (!root) throw new Error("None of these files is an OpenAPI description or a GraphQL schema.");
  const folder = root.path.slice(0, root.path.lastIndexOf("/") + 1);
  // Those outside its folder are reached by `..`, which stops at the top of an upload.
  const relative = (path: string): string =>
    path.startsWith(folder) ? path.slice(folder.length) : path.slice(path.indexOf("/") + 1);
  const files = Object.fromEntries(
    read.filter((file) => file !== root).map(({ path, text }) => [relative(path), text]),
  );
  return { upload: { specText: root.text, files }, name: root.path.slice(folder.length), bytes };
}

interface DropProps {
  error?: string | undefined;
  /** What was read before, if anything. */
  value: Upload | undefined;
  onChange(upload: Upload, fileName: string): void;
}

export function FileDrop({ value, onChange, error }: DropProps): JSX.Element {
  const [summary, setSummary] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const [isOver, setOver] = useState(false);
  const take = async (files: FileList | null | undefined): Promise<void> => {
    if (!files?.length) return;
    try {
      const { upload, name, bytes } = await readFiles([...files]);
      const others = Object.keys(upload.files ?? {}).length;
      setSummary(`${name}${others > 0 ? ` and ${plural(others, "more file")}` : ""}, ${formatBytes(bytes)}`);
      setProblem(undefined);
      onChange(upload, name);
    } catch (thrown) {
      setProblem((thrown as Error).message);
    }
  };
  const folder = (
    <label class="row folder-choice">
      <FolderOpen />
      Or choose a folder, for a description in many files
      <input
        type="file"
        class="visually-hidden"
        {...{ webkitdirectory: true }}
        onChange={(event) => take(event.currentTarget.files)}
      />
    </label>
  );
  return (
    <div class="stack tight">
      <Field label="Description files" hideLabel error={problem ?? error}>
        {(control) => (
          <div class={classes("drop", isOver && "over")}>
            <span class="icon-tile">{value?.specText ? <FileCheck /> : <UploadCloud />}</span>
            <span class="strong">
              {value?.specText ? (summary ?? "A description is ready") : "Drop a description here, or click to choose"}
            </span>
            <span class="muted small">JSON, YAML or GraphQL, with any files that it refers to</span>
            <input
              {...control}
              type="file"
              multiple
              accept={EXTENSIONS.join()}
              onDragEnter={() => setOver(true)}
              onDragLeave={() => setOver(false)}
              onDrop={() => setOver(false)}
              onChange={(event) => take(event.currentTarget.files)}
            />
          </div>
        )}
      </Field>
      {folder}
    </div>
  );
}

/** A plain text area, since a description may have megabytes on one line. */
export function PasteField({
  value,
  onChange,
  error,
}: Omit<DropProps, "onChange"> & { onChange(upload: Upload): void }): JSX.Element {
  return (
    <div class="paste">
      <TextField
        label="Description text"
        hideLabel
        mono
        required
        rows={9}
        placeholder="openapi: 3.1.0"
        value={value?.specText}
        onChange={(specText) => onChange({ specText })}
        error={error}
      />
    </div>
  );
}

export function UploadDialog({ resource, onClose }: { resource: Resource; onClose(): void }): JSX.Element {
  const form = useForm<{ upload?: Upload }>({});
  const run = async (): Promise<void> => {
    toast.success(describeChanges(await call("importTools", { id: resource.id, body: form.values.upload })));
    onClose();
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy} disabled={!form.values.upload}>
        Import
      </Button>
    </>
  );
  return (
    <Dialog
      title="Upload a new description"
      subtitle="It applies at once. Your edits stay, and so do disabled tools."
      onSubmit={run}
      {...{ form, footer, onClose }}
    >
      <FileDrop {...form.bind("upload")} />
    </Dialog>
  );
}
