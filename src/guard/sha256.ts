import { sha256 as portableSha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { nodeModuleIfAny } from "../base/node-module.ts";

const createHash = nodeModuleIfAny("crypto")?.createHash;

/** The digest of the text's UTF-8, in hexadecimal. Web Crypto's is asynchronous, and Node's is the faster where it exists. */
export function sha256(text: string): string {
  return createHash
    ? createHash("sha256").update(text).digest("hex")
    : bytesToHex(portableSha256(new TextEncoder().encode(text)));
}
