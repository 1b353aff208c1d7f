import { LOG_DATAGRAM_PORTS, LOG_STREAM_PORTS } from "../../../base/trace-exports.ts";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import type { Surroundings } from "../../sandbox/index.ts";

/** OTLP over gRPC and HTTP, Loki, Seq, Phoenix, Datadog's agent, Zipkin and Jaeger. */
const EXPORT_PORTS = [4317, 4318, 3100, 5341, 6006, 8126, 9411, 14_250, 14_268];

const FILES: { path: string; takes: "datagrams" | "streams"; name?: string }[] = [
  { path: "/dev/log", takes: "datagrams", name: "the system log" },
  { path: "/run/systemd/journal/socket", takes: "datagrams", name: "journald" },
  { path: "/run/systemd/journal/stdout", takes: "streams" },
];

/** An empty body is a valid answer in OTLP's binary form. */
export function acceptExport({ headers }: HttpRequest): HttpResponse {
  const type = headers["content-type"] ?? "application/json";
  return { status: 200, headers: { "content-type": type }, body: type.includes("json") ? "{}" : "" };
}

/** Stands in for the collectors that an app expects beside it, and points OpenTelemetry there. All that they get is logs. */
export async function openLocalCollector(
  { app, env, network }: Surroundings,
  onData: (data: Buffer, via: string) => void,
  onUnreadable: (why: string, via: string) => void,
): Promise<void> {
  const appsOwn = [app.ports.main, ...app.ports.others].map(({ inside }) => inside);
  const tcp = [...EXPORT_PORTS, ...LOG_STREAM_PORTS].filter((port) => !appsOwn.includes(port));
  const via = "a log collector on localhost";
  env.OTEL_EXPORTER_OTLP_ENDPOINT = await network.openCollector(
    { tcp, udp: LOG_DATAGRAM_PORTS, files: FILES },
    {
      async onRequest(request) {
        onData(request.body, "a trace export");
        return acceptExport(request);
      },
      onContact(contact) {
        if ("data" in contact) onData(contact.data, FILES.find(({ path }) => path === contact.host)?.name ?? via);
        else if (contact.kind === "unreadable") onUnreadable(`data (${contact.why})`, via);
      },
    },
  );
  // Batches would otherwise wait five seconds, which is longer than the wait for late traffic.
  env.OTEL_BSP_SCHEDULE_DELAY = "200";
  env.OTEL_BLRP_SCHEDULE_DELAY = "200";
}
