// Leaves the process's peak memory and CPU time in a file.
process.on("exit", () =>
  require("node:fs").writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())),
);
