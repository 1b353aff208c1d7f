import type { Command } from "./command.ts";

export const evalUsage: Command[] = [];
