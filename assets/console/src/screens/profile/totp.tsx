import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { encode } from "uqr";
import { call, type Schemas } from "@/api";
import { ShownOnce } from "@/people/shown-once";
import { Button, CodeBlock, Dialog, TextField, toast, useForm } from "@/ui";

/** The light border that scanners need, in modules. */
const QUIET_ZONE = 4;

export function SetUpTotp({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm({ password: "", code: "" });
  const [enrolment, setEnrolment] = useState<Schemas["Enrolment"]>();
  const [codes, setCodes] = useState<string[]>();
  if (codes) {
    const advice = "Each stands in once for a code from the app. Keep them apart from your phone.";
    return <ShownOnce title="Save your recovery codes" text={codes.join("\n")} {...{ advice, onClose }} />;
  }
  const { password, code } = form.values;
  const proceed = async (): Promise<void> =>
    enrolment
      ? setCodes((await call("confirmMyTotp", { body: { code } })).recoveryCodes)
      : setEnrolment(await call("startMyTotp", { body: { password } }));
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      {enrolment ? "Turn on" : "Continue"}
    </Button>
  );
  return (
    <Dialog
      title="Set up two-step sign-in"
      subtitle={enrolment && "Scan this with an authenticator app, or type in the key."}
      onSubmit={proceed}
      {...{ form, footer, onClose }}
    >
      {enrolment ? (
        <>
          <QrCode text={enrolment.uri} />
          <CodeBlock text={enrolment.secret} />
          <TextField label="Code from the app" mono autocomplete="one-time-code" required {...form.bind("code")} />
        </>
      ) : (
        <TextField
          label="Your password"
          type="password"
          autocomplete="current-password"
          required
          autofocus
          {...form.bind("password")}
        />
      )}
    </Dialog>
  );
}

/** Dark on white in either theme, or cameras fail to read it. */
function QrCode({ text }: { text: string }): JSX.Element {
  const { data, size } = encode(text, { border: QUIET_ZONE });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg
      role="img"
      aria-label="QR code of the key"
      viewBox={`0 0 ${size} ${size}`}
      height={190}
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} rx={2} fill="#fff" />
      <path d={squares.join("")} />
    </svg>
  );
}

export function RemoveTotp({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm({ password: "", code: "" });
  const remove = async (): Promise<void> => {
    await call("removeMyTotp", { body: form.values });
    onClose();
    toast.success("Two-step sign-in is off");
  };
  const footer = (
    <Button kind="danger" type="submit" busy={form.busy}>
      Turn off
    </Button>
  );
  return (
    <Dialog
      title="Turn off two-step sign-in?"
      subtitle="You could no longer confirm the calls that a policy asks you to step up for."
      onSubmit={remove}
      {...{ form, footer, onClose }}
    >
      <TextField
        label="Your password"
        type="password"
        autocomplete="current-password"
        required
        autofocus
        {...form.bind("password")}
      />
      <TextField label="Code, or a recovery code" mono autocomplete="one-time-code" required {...form.bind("code")} />
    </Dialog>
  );
}
