/**
 * Node's own modules, asked for at run time. Code that the guard shares gets them here, since an `import` of one would keep
 * the whole guard out of browsers and edge runtimes.
 */
interface NodeModules {
  crypto: typeof import("node:crypto");
  dns: typeof import("node:dns");
  fs: typeof import("node:fs");
  path: typeof import("node:path");
  url: typeof import("node:url");
}

/** Undefined on a platform that lacks the module. */
export function nodeModuleIfAny<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  return globalThis.process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
}

/** `need` completes "Node.js is needed to …", and may go on to give the remedy. */
export function nodeModule<Name extends keyof NodeModules>(name: Name, need: string): NodeModules[Name] {
  const found = nodeModuleIfAny(name);
  if (!found) throw new Error(`Node.js 20.19 or later is needed to ${need}.`);
  return found;
}
