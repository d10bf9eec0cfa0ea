import type { JSX } from "preact";
import { request } from "@/api/client";
import { Button, Dialog, TextField, useForm } from "@/ui";

export function ChangePassword({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm({ currentPassword: "", password: "" });
  // The session ends with the change, so nothing is read again.
  const change = async (): Promise<void> => {
    await request("changeMyPassword", { body: form.values });
    location.assign("/sign-in?next=/profile");
  };
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Save and sign in again
    </Button>
  );
  return (
    <Dialog title="Change your password" onSubmit={change} {...{ form, footer, onClose }}>
      <TextField
        label="Current password"
        type="password"
        autocomplete="current-password"
        required
        autofocus
        {...form.bind("currentPassword")}
      />
      <TextField
        label="New password"
        type="password"
        autocomplete="new-password"
        required
        hint="At least 12 characters."
        {...form.bind("password")}
      />
    </Dialog>
  );
}
