import { readFileSync } from "node:fs";
import { defineConfig, type Plugin, type ProxyOptions } from "vite";

/** What the executable answers itself. Every other path is the console's. */
const SERVER_PATHS =
  "^/((api|mcp|oauth|\\.well-known|pages|sign-in|sign-out|account|approvals|step-up|setup|invitation|recovery|demo)([/?]|$)|connect/)";

export function proxyTo(target: string): Record<string, ProxyOptions> {
  return { [SERVER_PATHS]: { target } };
}

const here = (path: string): string => new URL(path, import.meta.url).pathname;

/** Vite gathers the licences of code only. */
const fontLicense: Plugin = {
  name: "font-license",
  generateBundle() {
    const source = readFileSync(here("node_modules/@fontsource-variable/inter/LICENSE"));
    this.emitFile({ type: "asset", fileName: "console/inter-license.txt", source });
  },
};

export default defineConfig({
  plugins: [fontLicense],
  root: here("."),
  resolve: { alias: { "@": here("src") } },
  server: { proxy: proxyTo(process.env.TOOLGATE_URL ?? "http://127.0.0.1:8080") },
  preview: { headers: { "Content-Security-Policy": readFileSync(here("public/policy.txt"), "utf8").trim() } },
  // The output is committed, so names have no hashes, and other people's code has chunks of its own, which seldom change.
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    target: ["chrome123", "firefox128", "safari17.5"],
    cssCodeSplit: false,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    license: { fileName: "console/licenses.md" },
    rolldownOptions: {
      output: {
        entryFileNames: "console/main.js",
        assetFileNames: "console/[name][extname]",
        chunkFileNames: ({ facadeModuleId }) =>
          `console/${facadeModuleId?.match(/screens\/([^/]+)\/screen\.tsx$/)?.[1] ?? "[name]"}.js`,
        codeSplitting: {
          groups: [
            { name: "vendor-preact", test: /node_modules\/preact\// },
            { name: "vendor-icons", test: /node_modules\/lucide-preact\// },
            { name: "vendor-codemirror", test: /node_modules\/@(codemirror|lezer)\// },
            { name: "vendor-marked", test: /node_modules\/marked\// },
            { name: "vendor-diff", test: /node_modules\/diff\// },
            { name: "shared", test: /src\/(api|lib|ui)\/(?!codemirror|markdown)/ },
          ],
        },
      },
    },
  },
});
