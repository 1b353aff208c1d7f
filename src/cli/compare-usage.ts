import type { Command } from "./command.ts";

export const compareUsage: Command[] = [];
