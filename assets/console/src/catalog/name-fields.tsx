import type { JSX } from "preact";
import { type FormOf, TextField } from "@/ui";

interface NameProps {
  form: Pick<FormOf<{ name: string; description?: string }>, "bind" | "values">;
  example?: string;
  hint?: string;
}

/** The first row of an entry's form. */
export function NameFields({ form, example, hint }: NameProps): JSX.Element {
  return (
    <div class="columns">
      <TextField
        label="Name"
        required
        autofocus={!form.values.name}
        placeholder={example}
        hint={hint}
        {...form.bind("name")}
      />
      <TextField label="Description" {...form.bind("description")} />
    </div>
  );
}
