import { createHash } from "node:crypto";

/** The first 64 bits of the SHA-256, in hex: enough to tell versions and bodies apart. */
export function digest(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex").slice(0, 16);
}
