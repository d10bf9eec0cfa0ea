import type { JSX } from "preact";
import { can } from "@/api";
import { navigate, type ScreenProps } from "@/lib";
import { Page, Tabs } from "@/ui";
import { Limits } from "./limits";
import { Report } from "./report";
import "./usage.css";

export default function Usage({ path: [tab = "", ...rest] }: ScreenProps): JSX.Element {
  const seesAll = can("listUsageLimits");
  const description = `The tokens that ${seesAll ? "your team's" : "your"} runs and chats have used, and what they cost.`;
  const tabs = seesAll && (
    <Tabs
      label="Usage"
      tabs={[
        { value: "", label: "Report" },
        { value: "limits", label: "Limits" },
      ]}
      value={tab}
      onChange={(next) => navigate(next ? `/usage/${next}` : "/usage")}
    />
  );
  if (tab === "limits") return <Limits path={rest} {...{ description, tabs }} />;
  return (
    <Page title="Usage" description={description}>
      {tabs}
      <Report />
    </Page>
  );
}
