import { AppWindow } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, type Query, type Schemas } from "@/api";
import { formatRelative } from "@/lib";
import { Button, Card, confirm, Empty, ListRow, Loaded } from "@/ui";

interface ConsentsProps {
  query: Query<Schemas["Consent"][]>;
  withdraw: "withdrawConsent" | "withdrawMyConsent";
  description?: string;
}

/** The OAuth clients that one person has signed in from. */
export function Consents({ query, withdraw, description }: ConsentsProps): JSX.Element {
  const rows = (consents: Schemas["Consent"][]) => {
    if (consents.length === 0) return <Empty compact icon={AppWindow} title="No client has signed in" />;
    return consents.map((consent) => (
      <ListRow
        key={consent.id}
        icon={AppWindow}
        title={consent.clientName || consent.clientId}
        detail={[consent.destination, consent.endpoint, `used ${formatRelative(consent.usedAt)}`]
          .filter(Boolean)
          .join(" · ")}
      >
        <Withdraw consent={consent} operation={withdraw} />
      </ListRow>
    ));
  };
  return (
    <Card flush title="Signed-in clients" description={description}>
      <Loaded query={query}>{rows}</Loaded>
    </Card>
  );
}

export function Withdraw({
  consent,
  operation,
}: {
  consent: Schemas["Consent"];
  operation: ConsentsProps["withdraw"];
}): JSX.Element | null {
  const name = consent.clientName || consent.clientId;
  const question = {
    title: `Revoke the access of ${name}?`,
    text: `Its tokens stop working at once. It can act for ${consent.user} again only after a new sign-in.`,
    action: "Revoke access",
    danger: true,
    run: () => call(operation, { id: consent.id }),
  };
  return can(operation) ? (
    <Button small label={`Revoke ${name}`} onClick={() => void confirm(question)}>
      Revoke
    </Button>
  ) : null;
}
