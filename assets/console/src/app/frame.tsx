// What surrounds every screen.
import { Compass, Lock, Menu, RefreshCw, Search } from "lucide-preact";
import type { ComponentType, JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { refresh, useLoaded } from "@/api";
import { type ScreenProps, useAddress } from "@/lib";
import { Button, Confirmations, Empty, Modal, Page, Toasts } from "@/ui";
import { isShown, screenAt } from "./navigation";
import { Palette } from "./palette";
import { useShortcuts } from "./shortcuts";
import { Brand, Sidebar } from "./sidebar";

export function Frame(): JSX.Element {
  const { pathname } = useAddress();
  const [overlay, setOverlay] = useState<"palette" | "menu">();
  const close = (): void => setOverlay(undefined);
  const search = (): void => setOverlay("palette");
  useShortcuts(search);
  useEffect(() => setOverlay((open) => (open === "menu" ? undefined : open)), [pathname]);
  useEffect(() => {
    const readAgain = (): unknown => document.hidden || refresh();
    document.addEventListener("visibilitychange", readAgain);
    return () => document.removeEventListener("visibilitychange", readAgain);
  }, []);
  return (
    <div class="frame">
      <a class="skip-link" href="#content">
        Skip to the content
      </a>
      <Sidebar onSearch={search} />
      <header class="top-bar">
        <Button kind="ghost" icon={Menu} label="Menu" onClick={() => setOverlay("menu")} />
        <Brand />
        <Button kind="ghost" icon={Search} label="Search" onClick={search} />
      </header>
      <Outlet key={screenAt(pathname)?.name} pathname={pathname} />
      {overlay === "menu" && (
        <Modal class="drawer" label="Menu" onClose={close}>
          <Sidebar onSearch={search} />
        </Modal>
      )}
      {overlay === "palette" && <Palette onClose={close} />}
      <Confirmations />
      <Toasts />
    </div>
  );
}

function Outlet({ pathname }: { pathname: string }): JSX.Element {
  const screen = screenAt(pathname);
  const isAllowed = screen && isShown(screen);
  const loaded = useLoaded<ComponentType<ScreenProps> | undefined>(screen?.name, async () => screen?.load());
  const [crash] = useErrorBoundary(reportError);
  const home = <Button href="/">Go to the overview</Button>;
  const content = (): JSX.Element | undefined => {
    if (!screen)
      return (
        <Page title="Not found">
          <Empty icon={Compass} title="There is no such page" action={home} />
        </Page>
      );
    if (!isAllowed) {
      return (
        <Page title={screen.title}>
          <Empty icon={Lock} title="Your roles do not include this" action={home}>
            An admin can give you one that does.
          </Empty>
        </Page>
      );
    }
    if (crash || loaded.error) {
      return (
        <Page title={screen.title}>
          <Empty
            icon={RefreshCw}
            title="This screen could not be shown"
            action={<Button onClick={() => location.reload()}>Reload</Button>}
          >
            Toolgate may have been updated since you opened it.
          </Empty>
        </Page>
      );
    }
    return loaded.data && <loaded.data path={pathname.split("/").slice(2).filter(Boolean).map(decodeURIComponent)} />;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that a keyboard can reach.
    <main id="content" tabIndex={0}>
      {content()}
    </main>
  );
}
