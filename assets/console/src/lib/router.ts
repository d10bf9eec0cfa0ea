// The address bar is the console's state: a screen, what is open in it, and its filters.
import { createStore, useStore } from "./store";

const address = createStore(new URL(location.href));
const sync = (): void => address.set(new URL(location.href));
addEventListener("popstate", sync);

/** What each `screens/<name>/screen.tsx` is given. */
export interface ScreenProps {
  /** The parts of the path after the screen's own: `/tools/42/try` gives `["42", "try"]`. */
  path: string[];
}

export function navigate(to: string, { replace = false }: { replace?: boolean } = {}): void {
  if (new URL(to, location.href).href === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", to);
  sync();
}

export const useAddress = (): URL => useStore(address);

/** `path` with the current query, so that opening or closing a panel keeps a list's filters. */
export const keepingQuery = (path: string): string => path + location.search;

/** The current address with some parameters set. An empty one is removed. */
export function withParams(changes: Record<string, string | undefined>): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

/** One parameter of the query, as state. Setting it adds no step for the back button. */
export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  const value = useAddress().searchParams.get(name) ?? fallback;
  return [value, (next) => navigate(withParams({ [name]: next === fallback ? "" : next }), { replace: true })];
}

/** Follows plain clicks on links to the paths that `isOurs`. A link with a `target` is left to the browser. */
export function followLinks(isOurs: (path: string) => boolean): void {
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const isPlain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!link || !isPlain || link.target || link.hash || link.hasAttribute("download")) return;
    if (link.origin !== location.origin || !isOurs(link.pathname)) return;
    event.preventDefault();
    navigate(link.href);
  });
}
