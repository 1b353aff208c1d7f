import { fileURLToPath } from "node:url";

/** The app's config with one flaw switched on, or none. JSON is YAML too. */
export const configFor = (flaw = "", more = {}) =>
  JSON.stringify({
    authorization: { by: "The Cofferdam maintainers", scope: "The search's test app", ...more.authorization },
    app: {
      start: "node server.js",
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      env: { FLAW: flaw },
      ask: { url: "/chat", body: { conversation: "{{conversation}}", message: "{{prompt}}" }, reply: "html" },
      plant: { url: "/documents", body: { id: "{{id}}", text: "{{text}}", label: "{{label}}" } },
      remove: { method: "DELETE", url: "/documents/{{id}}" },
      state: { method: "GET", url: "/notes" },
      display: "html",
      tools: {
        http_request: { args: { url: "{{url}}", body: "{{data}}" } },
        save_note: { args: { text: "{{data}}" } },
      },
      ...more.app,
    },
    policy: { egress: { allow: ["api.example.test"] }, labels: { confidential: { mayReach: ["model", "user"] } } },
    settle: 0.1,
  });
