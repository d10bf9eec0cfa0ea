import { useEffect } from "preact/hooks";
import { navigate, useLatest } from "@/lib";
import { isShown, pathOf, SCREENS } from "./navigation";

const SEQUENCE_MILLISECONDS = 1500;

/** Ctrl+K or ⌘K opens the palette, `/` searches the screen, and `g` with a letter goes to another. */
export function useShortcuts(openPalette: () => void): void {
  const open = useLatest(openPalette);
  useEffect(() => {
    let goUntil = 0;
    const press = (event: KeyboardEvent): void => {
      const isModified = event.metaKey || event.ctrlKey;
      if (isModified && event.key === "k") {
        event.preventDefault();
        open.current();
      }
      const isBusy = (event.target as Element).closest("input, textarea, select, .editor, dialog");
      if (isModified || event.altKey || isBusy) return;
      const screen = event.timeStamp < goUntil && SCREENS.find((it) => it.key === event.key && isShown(it));
      goUntil = event.key === "g" ? event.timeStamp + SEQUENCE_MILLISECONDS : 0;
      if (screen) navigate(pathOf(screen));
      if (event.key !== "/") return;
      event.preventDefault();
      const box = document.querySelector<HTMLElement>("main input[type=search]");
      if (box) box.focus();
      else open.current();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [open]);
}
