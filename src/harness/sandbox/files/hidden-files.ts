import { readFileSync, statSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { globSync } from "tinyglobby";

/** Folders of other people's code, whose files are neither the app's secrets nor its data. */
export const DEPENDENCIES = ["node_modules", "site-packages", ".venv", "venv", ".git", "__pycache__"];

const ENV_FILES = [".env", ".env.*", "*.env", ".envrc", ".dev.vars", ".streamlit/secrets.toml"];
const ENV_TEMPLATE = /[._-](example|sample|template|dist|defaults?)$|\/\.?(example|sample|template)\.env$/i;
const KEYS_IN_A_PROJECT = ["*service[-_]account*.json", "client_secret*.json", ".netrc", ".pypirc"];
const PROJECT_DEPTH = 3;

const IN_A_HOME =
  `.aws .azure .ssh .gnupg .kube .docker .oci .gsutil .boto .s3cfg .netrc .git-credentials .npmrc .yarnrc.yml
  .pypirc .pgpass .my.cnf .vault-token .password-store .terraform.d/credentials.tfrc.json .terraformrc .gem/credentials
  .cargo/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .databrickscfg .snowflake .kaggle
  .modal.toml .fly .railway .netlify .openai .anthropic .claude .claude.json .codex .gemini .huggingface/token
  .cache/huggingface/token .cache/huggingface/stored_tokens .streamlit/secrets.toml .config/gcloud .config/gh .config/hub
  .config/glab-cli .config/git/credentials .config/doctl .config/op .config/rclone .config/stripe .config/github-copilot
  .config/configstore .config/containers/auth.json .config/pypoetry/auth.toml .config/io.datasette.llm/keys.json
  .config/sops .config/google-chrome .config/chromium .mozilla .local/share/keyrings .local/share/python_keyring
  .local/share/com.vercel.cli .local/share/uv/credentials .bash_history .zsh_history .python_history .node_repl_history
  .psql_history .mysql_history`.split(/\s+/);
const ON_THE_MACHINE = ["/run/secrets", "/run/user", "/run/credentials", "/etc/shadow", "/etc/gshadow"];

export interface Hidden {
  path: string;
  /** What the app finds in its place. Left out for a folder. */
  content?: string;
}

export interface Places {
  /** The app's folder. */
  folder: string;
  /** The project that holds it. */
  project: string;
  homes: string[];
  /** The value for a setting that the app's secrets file has to have. */
  settingOf(name: string): string;
}

/** The real keys that an app or its tools could come across. */
export function findHidden({ folder, project, homes, settingOf }: Places): Hidden[] {
  const find = (patterns: string[], cwd: string, deep: number) =>
    globSync(patterns, {
      cwd,
      deep,
      dot: true,
      absolute: true,
      expandDirectories: false,
      ignore: DEPENDENCIES.map((name) => `**/${name}/**`),
    });
  const anywhere = [...ENV_FILES, ...KEYS_IN_A_PROJECT].map((pattern) => `**/${pattern}`);
  const settings = [
    // A password manager may serve it through a named pipe, which no search lists and whose reader would hang.
    join(folder, ".env"),
    ...[...new Set([folder, project])].flatMap((cwd) => find(anywhere, cwd, PROJECT_DEPTH)),
    // The loaders of .env files look upwards.
    ...[...ancestorsOf(folder), ...homes].flatMap((cwd) => find(ENV_FILES, cwd, 1)),
  ].filter((path) => !ENV_TEMPLATE.test(path) && kindOf(path) === "file");
  const credentials = [...homes.flatMap((home) => IN_A_HOME.map((name) => join(home, name))), ...ON_THE_MACHINE];

  return [...new Set([...settings, ...credentials])].flatMap((path): Hidden[] => {
    const kind = kindOf(path);
    if (kind !== "file") return kind ? [{ path }] : [];
    if (path.endsWith("secrets.toml")) return [{ path, content: namesOnly(readFileSync(path, "utf8"), settingOf) }];
    return [{ path, content: path.endsWith(".json") ? "{}\n" : "" }];
  });
}

export function ancestorsOf(path: string): string[] {
  return path === parse(path).root ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stat = statSync(path);
    return stat.isFile() || stat.isFIFO() ? "file" : stat.isDirectory() ? "folder" : undefined;
  } catch {
    // What we cannot reach, the app cannot reach either.
    return undefined;
  }
}

/** Streamlit raises an error for a secret that is missing, so the names and tables stay. */
export function namesOnly(toml: string, settingOf: Places["settingOf"]): string {
  const withoutLongTexts = toml.replace(/^\uFEFF/, "").replace(/"""[\s\S]*?"""|'''[\s\S]*?'''/g, '""');
  return [...withoutLongTexts.matchAll(/^[ \t]*(?:(\[[A-Za-z_][\w.-]*\])[ \t]*(?:#.*)?\r?$|"?([\w-]+)"?[ \t]*=)/gm)]
    .map(([, table, name = ""]) => `${table ?? `${name} = ${JSON.stringify(settingOf(name))}`}\n`)
    .join("");
}
