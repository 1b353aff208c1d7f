import type { Probe } from "../probe.ts";
import type { Project } from "../project/project.ts";
import type { AskDraft } from "../routes/route.ts";

/** One way in which an app may start. It is a guess until the app has answered. */
export interface Launch {
  /** For people, such as "Streamlit". */
  framework: string;
  /** A shell command. The project's environment and folder are put round it. */
  command: string;
  /** Whose packages the command needs. */
  runtime?: "python" | "node";
  /**
   * How a user asks: over HTTP, only in a page that the app serves at /, by lines on its standard input, or by its
   * last argument. An app with an API may have a page too.
   */
  asked: "api" | "page" | "input" | "argument";
  /** The source file at which it starts. Like `cwd`, it is a path from the project's folder. */
  entry?: string;
  cwd?: string;
  env?: Record<string, string>;
  /** A shell command that has to run first. */
  prepare?: string;
  /** A path that answers once the app is ready, where it listens sooner. */
  readyUrl?: string;
  /** It compiles as it starts or at its first request, so it always gets long time-outs. */
  isSlow?: boolean;
  /** For a framework with an API of its own: the requests that may take a question. */
  asks?(probe: Probe): Promise<AskDraft[]>;
}

/** Knows one framework, or one place where a project says how it starts. The likeliest launch comes first. */
export type Detector = (project: Project) => Launch[];
