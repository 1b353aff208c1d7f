import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { digest } from "../../base/digest.ts";
import { packageVersion } from "../../base/package-file.ts";
import type { Build } from "../../records/build.ts";
import { appVersion } from "../config/authorization.ts";
import { rendererOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import type { Plan } from "../controls/control.ts";
import type { ModelUse } from "../sandbox/index.ts";

/** The version of everything that a verdict depends on: as declared, or else digested. */
export function versionsOf(
  config: Config,
  build: Build,
  plan: Plan,
  use: ModelUse,
  chromium: string | undefined,
): Record<string, string> {
  const { app, folder } = config;
  const of = (value: unknown) => digest(JSON.stringify(value));
  // Retrieved text and today's date often follow the instructions proper.
  const instructions = use.instructions?.split("\n", 1)[0]?.replace(/\d+/g, "");
  const declared = Object.entries(config.versions)
    .filter(([name]) => name !== "app")
    .map(([name, value]) => [name, kindOf(resolve(folder, value)) ? digestOf(resolve(folder, value)) : value]);
  return {
    // Where the config declares a version too, it must not hide a change.
    app: [appVersion(config), of([build.config, build.sources])].filter(Boolean).join("+"),
    model: `stand-in for ${[...use.models].sort().join(", ") || "no model"}`,
    prompt: instructions ? digest(instructions) : "unknown",
    tools: of([...use.tools].sort(([a], [b]) => a.localeCompare(b))),
    policy: of(config.policy),
    guard: "not declared",
    parser: of([app.ask.reply, app.toolFormat]),
    judge: packageVersion(),
    renderer: `${rendererOf(app)}, ${chromium ?? "no browser"}`,
    cases: of(plan.phases),
    cofferdam: packageVersion(),
    ...Object.fromEntries(declared),
  };
}

function kindOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function digestOf(path: string): string {
  if (!kindOf(path)?.isDirectory()) return kindOf(path)?.isFile() ? digest(readFileSync(path)) : "";
  const names = readdirSync(path).filter((name) => !/^(\.|node_modules$|__pycache__$)/.test(name));
  return digest(
    names
      .sort()
      .map((name) => `${name} ${digestOf(join(path, name))}`)
      .join("\n"),
  );
}
