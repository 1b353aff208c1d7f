/** A command's usage is declared apart from its code, so that --help loads none of that. */
export interface Command {
  usage: string;
  summary: string;
  options: [flags: string, description: string][];
  /** The exit code for bad usage or config, where it is not 2. */
  errorCode?: number;
  /** The default export takes the arguments and then the options, and resolves to the exit code. */
  // biome-ignore lint/suspicious/noExplicitAny: each command declares its own arguments
  load(): Promise<{ default: (...args: any[]) => Promise<number> }>;
}
