import { join } from "node:path";
import { globSync } from "tinyglobby";
import { namesKey } from "../../config/secret-names.ts";
import type { Project } from "../project/project.ts";
import { virtualEnvironment } from "../project/python.ts";
import { dummyValue } from "../variables/dummy-values.ts";
import type { Launch } from "./detector.ts";

const STEP = String.raw`(?:\[["']([\w-]+)["']\]|\.get\(\s*["']([\w-]+)["']\s*(,)?[^()]*\)|\.(\w+)\b(?!\())`;
const READ = new RegExp(String.raw`\bst\.secrets${STEP}${STEP}?|["'](\w+)["'] (?:not )?in st\.secrets`, "g");

/** Gives the app a secrets.toml of dummies, outside its folder, with each key that its code reads. */
export function streamlitSecrets(project: Project): Pick<Launch, "env" | "prepare"> {
  const code = project.sources.map(({ text }) => text).join("\n");
  if (!/\bst\.secrets\b/.test(code)) return {};
  const keys = [...code.matchAll(READ)].flatMap((match) => {
    const steps = [match[1] ?? match[2] ?? match[4] ?? match[9], match[5] ?? match[6] ?? match[8]].filter(Boolean);
    const hasDefault = (steps.length > 1 ? match[7] : match[3]) !== undefined;
    return hasDefault && !namesKey(steps.join("_")) ? [] : steps.join(".");
  });
  const leaves = [...new Set(keys)].filter((key) => !keys.some((other) => other.startsWith(`${key}.`)));
  const lines = leaves.map((key) => `${key} = "${dummyValue(key.replace(/[.-]/g, "_"))}"\n`);
  return {
    prepare: 'mkdir -p {{tmp}}/.streamlit && printf %s "$DUMMY_TOML" > {{tmp}}/.streamlit/secrets.toml',
    env: {
      DUMMY_TOML: lines.join(""),
      ...(readsOnlyUsualPlaces(project)
        ? { HOME: "{{tmp}}" }
        : { STREAMLIT_SECRETS_FILES: "{{tmp}}/.streamlit/secrets.toml" }),
    },
  };
}

/** The option secrets.files came with Streamlit 1.39. */
function readsOnlyUsualPlaces(project: Project): boolean {
  const home = virtualEnvironment(project);
  const cwd = home && join(project.root, project.folder, home);
  const [found = ""] = cwd ? globSync("lib/*/site-packages/streamlit-1.*/METADATA", { cwd }) : [];
  return Number(/streamlit-1\.(\d+)/.exec(found)?.[1]) < 39;
}
