import { runCommand, splitCommand } from "../config/suite/command.ts";
import type { Project } from "../config/suite/project.ts";
import type { ProviderSpec } from "../config/suite/provider-spec.ts";
import { serialize } from "../config/suite/serialize.ts";
import type { Caller } from "./provider.ts";

/** A program that gets the prompt, the options and the context as its last three arguments, and prints the output. */
export function loadExec({ path, id, config, env }: ProviderSpec, { folder, timeoutMs }: Project): Caller {
  const words = splitCommand(path.slice("exec:".length));
  const options = serialize({ id, config: { basePath: folder, ...config }, env });
  return {
    callApi: async (prompt, context) => ({
      output: await runCommand([...words, prompt, options, serialize(context)], folder, timeoutMs),
    }),
  };
}
