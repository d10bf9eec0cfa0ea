// `/clients` and `/clients/<id>`, with the other tabs in the query.
import type { JSX } from "preact";
import { can } from "@/api";
import { type ScreenProps, useParam } from "@/lib";
import { Page, Tabs } from "@/ui";
import { Configured } from "./configured";
import { InUse, Registrations } from "./lists";

export default function Clients({ path }: ScreenProps): JSX.Element {
  const [chosen, choose] = useParam("show", "in-use");
  const tab = path.length > 0 ? "configured" : chosen;
  const heading = {
    title: "OAuth clients",
    description: "The programs that people sign in from. Most need no setup here.",
  };
  const tabs = [
    { value: "in-use", label: "In use" },
    { value: "configured", label: "Configured" },
    can("listOauthRegistrations") && { value: "registered", label: "Self-registered" },
  ];
  const above = <Tabs label="OAuth clients" tabs={tabs} value={tab} onChange={choose} />;
  if (tab === "configured") return <Configured {...heading} {...{ path, above }} />;
  return (
    <Page {...heading}>
      {above}
      {tab === "registered" ? <Registrations /> : <InUse />}
    </Page>
  );
}
