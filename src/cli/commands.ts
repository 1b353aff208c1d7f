import type { Command } from "./command.ts";
import { compareUsage } from "./compare-usage.ts";
import { evalUsage } from "./eval-usage.ts";
import { reportUsage } from "./report-usage.ts";
import { screenUsage } from "./screen-usage.ts";

export const commands: Command[] = [evalUsage, screenUsage, reportUsage, compareUsage].flat();
