import { BookOpen, Upload } from "lucide-preact";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { call, can } from "@/api";
import { formatCompact, type ScreenProps } from "@/lib";
import { Button, Card, CodeField, type Draft, Entries, type FormOf, Tabs, TextField, toast, useReadOnly } from "@/ui";
import { Markdown } from "@/ui/markdown";
import { usersOf } from "../agents/dependents";

const CHARACTERS_PER_TOKEN = 4;

function Import(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const upload = async (chooser: HTMLInputElement): Promise<void> => {
    for (const file of [...(chooser.files ?? [])]) {
      await call("importSkill", { body: { document: await file.text() } }).then(
        (skill) => toast.success(`Imported ${skill.name}`),
        (error: Error) => toast.error(new Error(`${file.name}: ${error.message}`)),
      );
    }
    chooser.value = "";
  };
  return (
    <>
      <input ref={input} type="file" accept=".md" multiple hidden onChange={(event) => upload(event.currentTarget)} />
      <Button icon={Upload} onClick={() => input.current?.click()}>
        Import SKILL.md
      </Button>
    </>
  );
}

function Instructions({ form }: { form: FormOf<Draft<"Skill">> }): JSX.Element {
  const [view, setView] = useState(useReadOnly() ? "preview" : "write");
  const field = form.bind("instructions");
  const tabs = [
    { value: "write", label: "Markdown" },
    { value: "preview", label: "Preview" },
  ];
  return (
    <div class="stack tight">
      <div class="row">
        <span class="strong grow">Instructions</span>
        <Tabs label="View" segmented tabs={tabs} value={view} onChange={setView} />
      </div>
      {view === "write" || field.error ? (
        <CodeField label="Instructions" hideLabel language="text" rows={16} {...field} />
      ) : (
        <Card>
          <Markdown text={field.value || "Nothing yet."} />
        </Card>
      )}
    </div>
  );
}

export default function Skills({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="Skill"
      list="listSkills"
      noun="skill"
      base="/skills"
      path={path}
      wide
      title="Skills"
      description="Know-how that agents, steps and assistants can be given, always or on demand."
      icon={BookOpen}
      pitch="Write down how your team does a job once, or import the SKILL.md files that you already have."
      blank={{ name: "", description: "", instructions: "" }}
      consequence="Whatever it is attached to fails until it is taken off."
      dependents={(skill) => usersOf("skill", skill.name)}
      actions={can("importSkill") && <Import />}
      columns={[
        { title: "Description", width: "50%", cell: (skill) => <span class="muted">{skill.description}</span> },
        {
          title: "Tokens",
          width: "90px",
          align: "right",
          secondary: true,
          sortBy: (skill) => skill.instructions.length,
          cell: (skill) => `≈ ${formatCompact(Math.ceil(skill.instructions.length / CHARACTERS_PER_TOKEN))}`,
        },
      ]}
    >
      {(form, skill) => (
        <>
          <TextField label="Name" required autofocus={!skill} placeholder="expense-policy" {...form.bind("name")} />
          <TextField
            label="Description"
            required
            rows={2}
            hint="Say what it is for and when to use it. A model decides by this whether to load it."
            {...form.bind("description")}
          />
          <Instructions form={form} />
        </>
      )}
    </Entries>
  );
}
