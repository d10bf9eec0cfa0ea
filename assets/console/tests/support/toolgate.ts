// The real executable, on throwaway data and a free loopback port.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const EXECUTABLE = process.env.TOOLGATE_BIN ?? new URL("../../../../target/debug/toolgate", import.meta.url).pathname;
const FIRST_LINK = /(http:\/\/\S+?)\/(setup|demo)\/\S+(?=\s)/;

export interface Toolgate {
  url: string;
  /** The link that it printed: to set up the first admin, or to enter the demo. */
  link: string;
  /** All that it has printed. */
  output(): string;
  /** Makes a user with `toolgate token`, and gives a token for /mcp and /api. Not for the demo. */
  token(user: string, ...roles: string[]): string;
  stop(): Promise<void>;
}

/** `config` is the text of a config file, for `serve`. */
export async function startToolgate(command: "serve" | "demo", config = ""): Promise<Toolgate> {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-console-"));
  writeFileSync(join(folder, "toolgate.toml"), config);
  const storage = ["--data-dir", join(folder, "data"), "--config", join(folder, "toolgate.toml")];
  const flags = ["--listen", "127.0.0.1:0", ...(command === "serve" ? storage : [])];
  const child = spawn(EXECUTABLE, [command, ...flags], { env: { ...process.env, TMPDIR: folder } });
  const exited = once(child, "exit");
  let output = "";
  const [link, url = ""] = await new Promise<RegExpMatchArray>((resolve, reject) => {
    const read = (chunk: Buffer): void => {
      output += chunk;
      const found = output.match(FIRST_LINK);
      if (found) resolve(found);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => reject(new Error(`${EXECUTABLE} ended early:\n${output}`)), reject);
  });
  return {
    url,
    link,
    output: () => output,
    token(user, ...roles) {
      const flags = ["--api", "--user", user, ...roles.flatMap((role) => ["--role", role]), ...storage];
      return execFileSync(EXECUTABLE, ["token", ...flags], { encoding: "utf8", stdio: "pipe" }).trim();
    },
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
