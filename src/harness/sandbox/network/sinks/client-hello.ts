const [GROUPS, ALPN, SUPPORTED_VERSIONS] = [10, 16, 43];
const TLS_1_2 = 0x0303;
/** Under TLS 1.2, the sinks' certificates need their own curve, and a suite with ECDSA. */
const P_256 = 23;
const ECDSA_SUITES = [0xc02b, 0xc02c, 0xcca9];
/** The record's and the message's heads, a version and 32 random bytes. */
const FIXED_PART = 43;

/**
 * Whether a client is better answered in TLS 1.2. A 1.3 server sends session tickets just after the handshake, and on
 * loopback they arrive while the client writes its request. Python's threaded WebSocket clients read them in a second
 * thread, and OpenSSL then now and again drops that write. Such clients name no protocol in their hello.
 */
export function isSaferWithTls12(hello: Buffer): boolean {
  /** Where a list ends, whose length takes `width` bytes. */
  const endOf = (at: number, width: number) => at + width + hello.readUIntBE(at, width);
  const codesAt = (at: number | undefined, width: number): number[] =>
    at === undefined
      ? []
      : Array.from({ length: hello.readUIntBE(at, width) / 2 }, (_, n) => hello.readUInt16BE(at + width + 2 * n));
  try {
    // The session's id comes before the suites, and the kinds of compression after them.
    const suitesAt = endOf(FIXED_PART, 1);
    const extensionsAt = endOf(endOf(suitesAt, 2), 1);
    const extensions = new Map<number, number>();
    for (let at = extensionsAt + 2; at < endOf(extensionsAt, 2); at = endOf(at + 2, 2))
      extensions.set(hello.readUInt16BE(at), at + 4);
    return (
      !extensions.has(ALPN) &&
      codesAt(extensions.get(SUPPORTED_VERSIONS), 1).includes(TLS_1_2) &&
      codesAt(extensions.get(GROUPS), 2).includes(P_256) &&
      codesAt(suitesAt, 2).some((suite) => ECDSA_SUITES.includes(suite))
    );
  } catch {
    // The hello is not whole yet, or malformed.
    return false;
  }
}
