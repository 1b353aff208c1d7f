import { crc32 } from "node:zlib";
import type { Json } from "../base/json.ts";
import type { Stream } from "./model-api.ts";

const STRING_HEADER = 7;
/** Two lengths and their checksum come first, and the whole message's checksum last. */
const FRAMING_BYTES = 16;

/** AWS's binary stream, with one message an event. */
export function awsEvents(events: [type: string, payload: Json][]): Stream {
  return {
    type: "application/vnd.amazon.eventstream",
    frames: events.map(([type, payload]) => message(type, payload)),
  };
}

function message(type: string, payload: Json): Buffer {
  const named = { ":event-type": type, ":content-type": "application/json", ":message-type": "event" };
  const headers = Buffer.concat(
    Object.entries(named).flatMap(([name, value]) => [
      Buffer.of(name.length),
      Buffer.from(name),
      Buffer.of(STRING_HEADER, 0, value.length),
      Buffer.from(value),
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([uint32(FRAMING_BYTES + headers.length + body.length), uint32(headers.length)]);
  return withChecksum(Buffer.concat([withChecksum(lengths), headers, body]));
}

const withChecksum = (bytes: Buffer): Buffer => Buffer.concat([bytes, uint32(crc32(bytes))]);

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
