/** Set by `npm run bench -- apps`, which runs every row of the tables that the tests only sample. */
export const isSweep = process.env.SWEEP === "all";

/** One row in `every`, from the first. Each row costs whole runs of the CLI, and the tests have fifteen minutes. */
export const sample = (rows, every) => rows.filter((_, at) => isSweep || at % every === 0);
