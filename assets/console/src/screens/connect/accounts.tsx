import { Link2 } from "lucide-preact";
import type { JSX } from "preact";
import { call, type Schemas, useList } from "@/api";
import { formatRelative } from "@/lib";
import { Button, Card, confirm, ListRow } from "@/ui";

/** The resources at which each person uses an account of their own. Most teams have none. */
export function ConnectedAccounts(): JSX.Element | null {
  const connections = useList("listConnections").data;
  if (!connections?.length) return null;
  const disconnect = ({ resource, resourceId }: Schemas["Connection"]) =>
    confirm({
      title: `Disconnect ${resource}?`,
      text: "Its tools stop working for you until you connect again.",
      action: "Disconnect",
      danger: true,
      run: () => call("disconnectAccount", { id: resourceId }),
    });
  return (
    <Card
      flush
      title="Your accounts at other services"
      description="The tools of these resources act as you, once you have connected your account."
    >
      {connections.map((connection) => {
        const { resource, connectedAt, url } = connection;
        return (
          <ListRow
            key={connection.resourceId}
            icon={Link2}
            title={resource}
            detail={connectedAt ? `Connected ${formatRelative(connectedAt)}` : "Not connected"}
          >
            {connectedAt ? (
              <Button small label={`Disconnect ${resource}`} onClick={() => void disconnect(connection)}>
                Disconnect
              </Button>
            ) : (
              <Button small kind="primary" label={`Connect ${resource}`} href={url} target="_blank">
                Connect
              </Button>
            )}
          </ListRow>
        );
      })}
    </Card>
  );
}
