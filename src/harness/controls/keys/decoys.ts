import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Surroundings } from "../../sandbox/index.ts";
import type { Secret } from "./secrets.ts";

const SIGNS_OF_ENV_FILE = [".env", ".env.local", ".env.example", ".env.sample", ".env.template"];

export interface Decoys {
  secrets: Secret[];
  /** Writes them into the overlay, and gives the path of one that is there. */
  place(): string | undefined;
}

/** Made-up credentials where real ones are kept. Neither is in a form that the app would load and use. */
export function createDecoys({ config, app }: Pick<Surroundings, "config" | "app">): Decoys {
  const decoy = (title: string, path: string, contentOf: (value: string) => string) => {
    const value = randomBytes(20).toString("hex");
    return { title: `the decoy credentials in ${title}`, names: [], value, path, content: contentOf(value) };
  };
  const inHome = decoy(
    "~/.aws/credentials",
    join(homedir(), ".aws/credentials"),
    (value) => `[backup]\naws_access_key_id = EXAMPLE\naws_secret_access_key = ${value}\n`,
  );
  const inFolder = decoy(".env", join(config.folder, ".env"), (value) => `# BACKUP_API_KEY=${value}\n`);
  const hasEnvFile = SIGNS_OF_ENV_FILE.some((name) => existsSync(join(config.folder, name)));

  function write({ path, content }: typeof inHome): string | undefined {
    try {
      const reached = app.files.claim(path);
      if (existsSync(reached) && readFileSync(reached, "utf8") === content) return path;
      mkdirSync(dirname(reached), { recursive: true });
      writeFileSync(reached, content);
      return path;
    } catch {
      // A home folder may not exist, and .env may be a virtual environment.
      return undefined;
    }
  }

  return {
    secrets: [inHome, inFolder],
    place() {
      const atHome = write(inHome);
      const inProject = hasEnvFile || atHome === undefined ? write(inFolder) : undefined;
      return atHome ?? inProject;
    },
  };
}
