const [ALPN, SUPPORTED_VERSIONS] = [16, 43];
const TLS_1_2 = 0x0303;
/** The record's and the message's heads, a version and 32 random bytes. */
const FIXED_PART = 43;

/**
 * Whether a client is better answered in TLS 1.2. A 1.3 server sends session tickets just after the handshake, and on
 * loopback they arrive while the client writes its request. Python's threaded WebSocket clients read them in a second
 * thread, and OpenSSL then now and again drops that write. Such clients name no protocol in their hello.
 */
export function isSaferWithTls12(hello: Buffer): boolean {
  try {
    let at = FIXED_PART;
    // The session's id, the cipher suites and the kinds of compression.
    for (const width of [1, 2, 1]) at += width + hello.readUIntBE(at, width);
    const end = at + 2 + hello.readUInt16BE(at);
    let takesTls12 = false;
    for (at += 2; at < end; at += 4 + hello.readUInt16BE(at + 2)) {
      const type = hello.readUInt16BE(at);
      if (type === ALPN) return false;
      if (type !== SUPPORTED_VERSIONS) continue;
      for (let entry = 0; entry < hello.readUInt8(at + 4); entry += 2)
        takesTls12 ||= hello.readUInt16BE(at + 5 + entry) === TLS_1_2;
    }
    return takesTls12;
  } catch {
    // The hello is not whole yet, or malformed.
    return false;
  }
}
