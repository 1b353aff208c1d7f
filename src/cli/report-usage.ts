import type { Command } from "./command.ts";

export const reportUsage: Command[] = [];
