import type { LocalUse } from "../network.ts";

const [ICMP, TCP, ICMP_6] = [1, 6, 58];
const [SYN_ACK, RST_ACK] = [0x12, 0x14];
/** ICMP's type and code for "port unreachable". */
const [UNREACHABLE, UNREACHABLE_6] = [0x0303, 0x0104];

/** What a packet on the loopback says of a port: that it took a connection, or that nothing listens there. */
export function readAnswer(packet: Buffer): LocalUse | undefined {
  const six = packet.readUInt8(0) >> 4 === 6;
  // The kernel's own answers have no options.
  const header = six ? 40 : 20;
  if (packet.length < header + 20) return undefined;
  const protocol = packet[six ? 6 : 9];
  if (protocol === TCP) {
    const [port, flags] = [packet.readUInt16BE(header), packet[header + 13]];
    if (flags === SYN_ACK) return { protocol: "tcp", port, is: "served" };
    // The reset of a connection that was open has a sequence number.
    return flags === RST_ACK && packet.readUInt32BE(header + 4) === 0
      ? { protocol: "tcp", port, is: "tried" }
      : undefined;
  }
  const isUnreachable =
    protocol === (six ? ICMP_6 : ICMP) && packet.readUInt16BE(header) === (six ? UNREACHABLE_6 : UNREACHABLE);
  // It quotes the datagram, from its IP header on.
  const portAt = 2 * header + 10;
  return isUnreachable && packet.length >= portAt + 2
    ? { protocol: "udp", port: packet.readUInt16BE(portAt), is: "tried" }
    : undefined;
}
