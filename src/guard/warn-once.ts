const MAX_WARNINGS = 1000;
const given = new Set<string>();

export function warnOnce(message: string): void {
  if (given.has(message) || given.size >= MAX_WARNINGS) return;
  given.add(message);
  if (globalThis.process?.emitWarning) globalThis.process.emitWarning(message, "CofferdamWarning");
  else console.warn(`CofferdamWarning: ${message}`);
}
