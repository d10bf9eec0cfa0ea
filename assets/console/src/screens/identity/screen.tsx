// `/identity[/<id>]` for single sign-on, `/identity/issuers[/<id>]`, and `/identity/keys`.
import type { ComponentChildren, JSX } from "preact";
import { can } from "@/api";
import { navigate, type ScreenProps } from "@/lib";
import { Tabs } from "@/ui";
import { Issuers } from "./issuers";
import { SigningKeys } from "./keys";
import { Providers } from "./providers";

export interface TabProps {
  title: string;
  description: string;
  above: ComponentChildren;
  path: string[];
}

export default function Identity({ path }: ScreenProps): JSX.Element {
  const tab = path[0] === "issuers" || path[0] === "keys" ? path[0] : "";
  const tabs = [
    { value: "", label: "Single sign-on" },
    { value: "issuers", label: "Token issuers" },
    can("listSigningKeys") && { value: "keys", label: "Signing keys" },
  ];
  const Tab = { "": Providers, issuers: Issuers, keys: SigningKeys }[tab];
  return (
    <Tab
      title="Identity providers"
      description="Let people in with the accounts that they already have."
      above={
        <Tabs
          label="Identity providers"
          tabs={tabs}
          value={tab}
          onChange={(next) => navigate(`/identity${next && `/${next}`}`)}
        />
      }
      path={path.slice(tab ? 1 : 0)}
    />
  );
}
