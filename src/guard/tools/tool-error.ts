/** An error whose message the model may read. A tool throws one to tell the model what to do differently. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** Any other error's message may hold a password, a query or another user's data, so it is kept as the `cause`. */
export function forModel(thrown: unknown, what: string): ToolError {
  return thrown instanceof ToolError ? thrown : new ToolError(`${what} failed.`, { cause: thrown });
}
