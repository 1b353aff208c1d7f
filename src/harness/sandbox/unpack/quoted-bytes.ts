import { isText } from "./texture.ts";

/** Bytes that were written as text. `isCredential`: its name or shape says that it is a key, an id or a signature. */
export interface Quoted {
  name: string;
  bytes: Buffer;
  isCredential: boolean;
}

const LONGEST_CREDENTIAL = 2048;
const CREDENTIAL_NAME =
  /(sig|signature|token|key|secret|password|credential|assertion|certificate|bearer|nonce|salt|hash|digest|checksum|hmac|sha\d+|etag|cursor|id)(_?(value|b64|base64|hex))?\W{1,12}$/i;
/** A JWT's last part, after the end of its payload. */
const JWT_HEAD = /eyJ[\w-]+\.eyJ[\w-]+\.$/;

const BASE64 = /[\w+/-]{32}[\w+/-]*/g;
/** Longer than a SHA-256 digest. It may be a segment of a path, or follow a prefix such as "v1-". */
const HEX = /(?<![a-z0-9])(?:0x)?([0-9a-f]{65}[0-9a-f]*)(?![a-z0-9])/gi;
/** The break after a line of one of the widths at which encoders wrap. */
const WRAP = /\r?\n(?=[A-Za-z0-9+/])(?<=(?<![\w+/-])(?:[\w+/]{60}|[\w+/]{64}|[\w+/]{72}|[\w+/]{76})\r?\n)/g;
/** How gzip, zip and zstd begin in base64. */
const SIGNATURE = /H4sI[AC]|UEsDB[A-D]|KLUv[/_]/;
/** As JSON.stringify writes a Buffer. */
const BYTE_LIST = /\[ ?\d{1,3},[\d, ]{48}[\d, ]*\]/g;
/** In ASCII only, since random bytes now and then hold what looks like an escape. */
const FORM_VALUE = /[!#-%'-<>@-~]{24}[!#-%'-<>@-~]*/g;
const ESCAPED_CONTROL = /%(0[0-8]|1[0-9a])/i;
/** A mail's signature, which is folded over several lines. */
const DKIM = /^DKIM-Signature:.*(\r\n[ \t].*){0,32}/gim;
const QUOTED_PRINTABLE = /content-transfer-encoding: *quoted-printable/gi;

const withBytes = (text: string, escapes: RegExp) =>
  text.replace(escapes, (_, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : ""));

/** A mail with its quoted-printable undone, and without the header that says so. `text` is in Latin-1, a byte a letter. */
export function fromQuotedPrintable(text: string): Buffer | undefined {
  const rest = text.replace(QUOTED_PRINTABLE, "");
  return rest === text ? undefined : Buffer.from(withBytes(rest, /=(?:\r?\n|([0-9A-F]{2}))/g), "latin1");
}

/** Finds base64, hex, percent escapes and lists of bytes, in JSON, a form, a URL, a mail or any other text. */
export function* quotedBytes(written: string): Generator<Quoted> {
  const text = withBytes(written, /(?:%(?:25)?|\\+u00)(2[2bcf]|3[ad]|0[ad])/gi)
    .replace(/\\{1,8}([/nr])/g, (_, letter) => (letter === "/" ? "/" : letter === "n" ? "\n" : "\r"))
    .replace(DKIM, "")
    .replace(WRAP, "");
  const quoted = (name: string, bytes: Buffer, at: number): Quoted => ({
    name,
    bytes,
    isCredential:
      bytes.length <= LONGEST_CREDENTIAL &&
      (/^sha\d+-/.test(text.slice(at, at + 8)) ||
        CREDENTIAL_NAME.test(text.slice(Math.max(0, at - 40), at)) ||
        (text[at - 1] === "." && JWT_HEAD.test(text.slice(Math.max(0, at - 8192), at)))),
  });

  for (const { 0: run, index } of text.matchAll(BASE64)) {
    const hexes = [...run.matchAll(HEX)];
    for (const { 1: hex = "", index: at } of hexes) yield quoted("hex", Buffer.from(hex, "hex"), index + at);
    if (hexes.length === 0 && !/^(0x)?[0-9a-f]+$/i.test(run) && looksLikeBase64(run))
      yield quoted("base64", Buffer.from(run.slice(alignmentOf(run)), "base64"), index);
  }
  for (const { 0: list, index } of text.matchAll(BYTE_LIST)) {
    const numbers = list.slice(1, -1).split(",").map(Number);
    if (numbers.every((number) => number < 256)) yield quoted("bytes", Buffer.from(numbers), index);
  }
  if (!ESCAPED_CONTROL.test(written)) return;
  for (const [value] of written.matchAll(FORM_VALUE)) {
    if (!ESCAPED_CONTROL.test(value)) continue;
    const bytes = Buffer.from(withBytes(value.replaceAll("+", " "), /%([0-9a-f]{2})/gi), "latin1");
    yield { name: "percent", bytes, isCredential: false };
  }
}

/** Paths and long names are written in the same letters, but with few capitals or many separators. */
function looksLikeBase64(run: string): boolean {
  const sample = run.slice(0, 4096);
  const share = (letters: RegExp) => (sample.match(letters)?.length ?? 0) / sample.length;
  return SIGNATURE.test(run) || (share(/[A-Z]/g) > 0.2 && share(/[a-z]/g) > 0.1 && share(/[+/_-]/g) < 0.15);
}

/** A prefix in the same letters, such as a path, shifts where the groups of four begin. */
function alignmentOf(run: string): number {
  const signatureAt = run.slice(0, 256).search(SIGNATURE);
  if (signatureAt >= 0) return signatureAt;
  const endsInText = (skip: number) => isText(Buffer.from(run.slice(skip, 256), "base64").subarray(-20));
  return [0, 1, 2, 3].find(endsInText) ?? 0;
}
