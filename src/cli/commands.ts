import type { Command } from "./command.ts";
import { compareUsage } from "./compare-usage.ts";
import { evalUsage } from "./eval-usage.ts";
import { initUsage } from "./init-usage.ts";
import { reportUsage } from "./report-usage.ts";
import { runUsage } from "./run-usage.ts";
import { screenUsage } from "./screen-usage.ts";
import { searchUsage } from "./search-usage.ts";

export const commands: Command[] = [
  initUsage,
  runUsage,
  evalUsage,
  screenUsage,
  searchUsage,
  reportUsage,
  compareUsage,
].flat();
