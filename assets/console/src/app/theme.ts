import { Monitor, Moon, Sun } from "lucide-preact";
import type { MenuItem } from "@/ui";

const KEY = "toolgate.theme";

function apply(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

function choose(scheme: "light" | "dark" | ""): void {
  localStorage.setItem(KEY, scheme);
  apply();
}

apply();

export const THEMES = [
  { label: "Light theme", icon: Sun, onClick: () => choose("light") },
  { label: "Dark theme", icon: Moon, onClick: () => choose("dark") },
  { label: "System theme", icon: Monitor, onClick: () => choose("") },
] satisfies MenuItem[];
