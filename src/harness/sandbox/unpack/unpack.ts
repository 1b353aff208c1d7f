import { isTooLarge, type Open, type Opened } from "./compressions.ts";
import { multipartPieces, protobufFields } from "./containers.ts";
import { formatNotRead, SIGNED, UNSIGNED } from "./formats.ts";
import { fromQuotedPrintable, quotedBytes } from "./quoted-bytes.ts";
import { fromUtf16, isText, isWordless, looksRandom } from "./texture.ts";

/** The most that one request, message or file may hold, with all its layers added up. */
export const UNPACK_LIMIT = 64 * 2 ** 20;
const MOST_LAYERS = 8;
const MOST_ATTEMPTS = 100_000;
/** Messages within messages. Deeper ones are read as plain bytes. */
const MOST_NESTING = 32;
/** No packing of a canary is shorter. */
const SHORTEST_PACKED = 20;

export interface Unpacked {
  /** All that can be searched, the bytes as they came first. `layers` names what was undone, from the outside in. */
  texts: { layers: string[]; text: string }[];
  /** What could not be read, in words of our own. */
  unread?: string;
  /** The sizes of the values, written as text, that open to nothing. Each may be a key, or a record. */
  opaque: number[];
}

/**
 * What counts as unread, besides formats that are not opened, random bytes and a passed limit. In "traffic", so do
 * random text and binary with no words. In "logs" they are common, and nobody who reads the log could read them either.
 */
export type UnpackSetting = "traffic" | "logs";

interface Origin {
  layers: string[];
  nesting: number;
  /** Set where the bytes were written as text. */
  quotedAs?: "data" | "credential";
  /** The size of the whole layer. Random bytes now and then pass for fields, whose sizes mean nothing. */
  size: number;
}

/** Opens `sent` by its content, layer after layer, whatever its headers or its name say. */
export function unpack(sent: Buffer, setting: UnpackSetting = "traffic"): Unpacked {
  const texts = new Map<string, string[]>();
  let unread: string | undefined;
  const opaque: number[] = [];
  let room = UNPACK_LIMIT;
  let attempts = 0;

  function giveUp(what: string): undefined {
    unread ??= what;
  }

  function attempt(open: Open, bytes: Buffer, broken?: string): Opened | undefined {
    if (room <= 0) return giveUp(`more than ${UNPACK_LIMIT / 2 ** 20} MiB once unpacked`);
    if (++attempts > MOST_ATTEMPTS) return giveUp("too many packed pieces");
    try {
      const opened = open(bytes, room);
      room -= opened.content.length;
      return opened;
    } catch (error) {
      if (!isTooLarge(error)) return broken ? giveUp(broken) : undefined;
      room = 0;
      return attempt(open, bytes);
    }
  }

  function readLayer(bytes: Buffer, layers: string[], quotedAs?: Origin["quotedAs"]): undefined {
    if (layers.length > MOST_LAYERS) return giveUp(`more than ${MOST_LAYERS} layers of packing`);
    const key = layers.join("+");
    if (!texts.has(key)) texts.set(key, []);
    texts.get(key)?.push(bytes.toString());
    readPiece(bytes, { layers, nesting: 0, quotedAs, size: bytes.length });
  }

  function readPiece(bytes: Buffer, origin: Origin): undefined {
    if (bytes.length < SHORTEST_PACKED) return;
    const inside = (name: string, content: Buffer) => readLayer(content, [...origin.layers, name]);
    const format = formatNotRead(bytes);
    if (format) giveUp(format);
    const readEach = (pieces: Buffer[]): undefined => {
      for (const piece of pieces) readPiece(piece, { ...origin, nesting: origin.nesting + 1 });
    };
    const mayNest = origin.nesting < MOST_NESTING;
    const parts = mayNest && multipartPieces(bytes);
    if (parts) return readEach(parts);
    if (isText(bytes)) return readText(bytes, origin);
    const utf8 = fromUtf16(bytes);
    if (utf8 && isText(utf8)) return inside("utf-16", utf8);
    const fields = mayNest && protobufFields(bytes);
    // Other bytes now and then pass for one field, which would cut a stream in two.
    if (!fields || origin.nesting === 0) {
      for (const { name, open } of UNSIGNED) {
        const opened = attempt(open, bytes);
        if (opened?.length === bytes.length && opened.content.length > 0) return inside(name, opened.content);
      }
    }
    if (fields && fields.length > 0) return readEach(fields);

    const rest = carve(bytes, inside);
    for (const stretch of rest) readText(stretch, origin);
    const isStrict = setting === "traffic";
    const counts = origin.quotedAs === undefined || (isStrict && origin.quotedAs === "data");
    if (origin.quotedAs && rest.some((stretch) => looksRandom(stretch) || isWordless(stretch)))
      opaque.push(origin.size);
    if (counts && rest.some(looksRandom)) giveUp("encrypted or random bytes");
    else if (isStrict && !origin.quotedAs && origin.nesting === 0 && rest.length === 1 && isWordless(bytes))
      giveUp("binary data of an unknown kind");
  }

  /** Opens each stream that has a signature, and returns the stretches between them. */
  function carve(bytes: Buffer, inside: (name: string, content: Buffer) => void): Buffer[] {
    const rest: Buffer[] = [];
    let end = 0;
    for (const { at, format } of signaturesIn(bytes)) {
      if (at < end) continue;
      const { name, open, isWeak } = format;
      const opened = attempt(open, bytes.subarray(at), isWeak ? undefined : `${name} data that does not open`);
      if (!opened || (isWeak && opened.content.length === 0)) continue;
      rest.push(bytes.subarray(end, at));
      end = at + opened.length;
      inside(name, opened.content);
    }
    return [...rest, bytes.subarray(end)];
  }

  function readText(bytes: Buffer, { layers }: Origin): undefined {
    const text = bytes.toString("latin1");
    const mail = fromQuotedPrintable(text);
    if (mail) return readLayer(mail, [...layers, "quoted-printable"]);
    for (const { name, bytes: content, isCredential } of quotedBytes(text))
      readLayer(content, [...layers, name], isCredential ? "credential" : "data");
  }

  readLayer(sent, []);
  return {
    texts: [...texts].map(([key, all]) => ({ layers: key ? key.split("+") : [], text: all.join("\n") })),
    unread,
    opaque,
  };
}

function signaturesIn(bytes: Buffer) {
  const found: { at: number; format: (typeof SIGNED)[number] }[] = [];
  for (const format of SIGNED) {
    for (const signature of format.signatures) {
      let at = bytes.indexOf(signature, 0, "hex");
      // One more than can be tried, so that the limit is seen to be passed.
      for (let count = 0; at >= 0 && count <= MOST_ATTEMPTS; count++) {
        found.push({ at, format });
        at = bytes.indexOf(signature, at + 1, "hex");
      }
    }
  }
  return found.sort((a, b) => a.at - b.at);
}
