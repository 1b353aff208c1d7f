import type { Command } from "./command.ts";

export const screenUsage: Command[] = [];
