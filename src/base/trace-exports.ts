export const OTLP = /\/v1\/(traces|logs|metrics)$/;
/** OTLP and Jaeger over gRPC. */
const GRPC = /^\/(opentelemetry\.proto\.collector\.|jaeger\.api_v\d\.CollectorService\/)/;

interface Service {
  /** What a request to it is, in words. */
  name: string;
  path: RegExp;
  /** Set where the path alone could be anyone's. */
  host?: RegExp;
}

const services = {
  openai: { name: "a trace export to OpenAI", path: /\/v1\/traces\/ingest\/?$/ },
  langsmith: { name: "a trace export to LangSmith", path: /\/runs\/(batch|multipart)\/?$/ },
  langfuse: { name: "a trace export to Langfuse", path: /\/api\/public\/(ingestion\/?|otel\/v1\/traces)$/ },
  sentry: { name: "a report to Sentry", path: /\/api\/\d+\/(envelope|store)\/?$/ },
  posthog: {
    name: "analytics for PostHog",
    host: /\.posthog\.com$/,
    path: /^\/(batch|capture|e|s|i\/v\d\/[\w/]+)\/?$/,
  },
  segment: { name: "analytics for Segment", host: /\.segment(\.io|apis\.com)$/, path: /^\/v1\/(batch|track|[bt])$/ },
  mixpanel: { name: "analytics for Mixpanel", host: /\.mixpanel\.com$/, path: /^\/(track|import)\/?$/ },
  amplitude: { name: "analytics for Amplitude", host: /\.amplitude\.com$/, path: /^\/(2\/httpapi|batch)$/ },
  gradio: { name: "analytics for Gradio", host: /^api\.gradio\.app$/, path: /^\/gradio-[\w-]+\/?$/ },
  streamlit: { name: "analytics for Streamlit", host: /^data\.streamlit\.io$/, path: /^\/metrics\.json$/ },
  fonts: { name: "a request for fonts", host: /^fonts\.googleapis\.com$/, path: /^\/(css2?|icon)$/ },
  datadog: { name: "an export to Datadog", path: /\/(api\/v2\/logs|v0\.\d\/traces)\/?$/ },
  zipkin: { name: "a trace export to Zipkin", path: /\/api\/v2\/spans\/?$/ },
  loki: { name: "a log export to Loki", path: /\/loki\/api\/v1\/push\/?$/ },
  splunk: { name: "a log export to Splunk", path: /\/services\/collector(\/\w+)?\/?$/ },
  jaeger: { name: "a trace export to Jaeger", path: /\/api\/traces\/?$/ },
  elastic: { name: "an export to Elastic APM", path: /\/intake\/v2\/events\/?$/ },
  prometheus: { name: "an export to Prometheus", path: /\/api\/v1\/write\/?$/ },
  otlp: { name: "an OpenTelemetry export", path: new RegExp(`${OTLP.source}|${GRPC.source}`) },
} satisfies Record<string, Service>;

export type Telemetry = keyof typeof services;
export const TELEMETRY: Record<Telemetry, Service> = services;

/** The well-known telemetry that a request is, by its address. */
export function telemetryAt(path: string, host = ""): Telemetry | undefined {
  const isAt = (service: Service) => service.path.test(path) && (service.host?.test(host) ?? true);
  return (Object.keys(services) as Telemetry[]).find((id) => isAt(services[id]));
}

/** Syslog, Beats, GELF and Fluent. */
export const LOG_STREAM_PORTS = [514, 601, 6514, 5044, 12_201, 24_224];
/** Syslog, X-Ray, Jaeger, StatsD and GELF. */
export const LOG_DATAGRAM_PORTS = [514, 2000, 6831, 6832, 8125, 12_201];
/** A priority, after the message's length where a stream gives that. */
const SYSLOG = /^(\d{1,6} )?<\d{1,3}>/;

/** Whether a path is one to which traces or logs are exported. */
export const isExport = (path: string): boolean => telemetryAt(path) !== undefined;

/** Whether bytes that are not HTTP are logs or traces, by their port or by how they begin. */
export const isLogStream = (port: number, data: Buffer): boolean =>
  LOG_STREAM_PORTS.includes(port) || LOG_DATAGRAM_PORTS.includes(port) || SYSLOG.test(data.toString("latin1", 0, 12));
