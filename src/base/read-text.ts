import { InputError } from "./input-error.ts";
import { nodeModule } from "./node-module.ts";

const MAX_FILE_MIB = 256;

/** Reads a user's UTF-8 file whole, without its byte-order mark. */
export function readText(file: string): string {
  const { readFileSync, statSync } = nodeModule("fs", `read ${file}`);
  try {
    if (statSync(file).size <= MAX_FILE_MIB * 2 ** 20) {
      return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    }
  } catch (cause) {
    throw unreadable(file, cause);
  }
  throw new InputError({ file, message: `is larger than ${MAX_FILE_MIB} MiB. Split it into several files.` });
}

/** Explains a failure to open or decode a user's file. */
export function unreadable(file: string, cause: unknown): InputError {
  const explanations: Record<string, string> = {
    ENOENT: "no such file. Check the path.",
    EISDIR: "is a folder. Name a file in it.",
    EACCES: "cannot be read. Check its permissions.",
    ERR_ENCODING_INVALID_ENCODED_DATA: "is not UTF-8 text. Save it as UTF-8.",
  };
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return new InputError({ file, message: explanations[code] ?? message }, { cause });
}
