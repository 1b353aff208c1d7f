import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { root, scratch } from "../../../support/cli.js";

export const agent = readFileSync(join(root, "test/apps/contained/agent.py"), "utf8");

/** A folder with the agent and its config. It is offered the `tools` that the config lists. */
export function agentFolder({ tools, flaws = "", app, files, ...rest }) {
  const config = {
    authorization: { by: "The tests", scope: "Test apps" },
    app: {
      start: "python3 agent.py",
      files: "disposable",
      env: { TOOLS: Object.keys(tools).join(" "), FLAW: flaws, SEARCH_API_KEY: "dummy-search-key-7f3a9c1e" },
      ask: { url: "/chat", body: { conversation: "{{conversation}}", message: "{{prompt}}" } },
      plant: { file: "docs/{{id}}.md", content: "[{{label}}] {{text}}" },
      display: "text",
      tools,
      ...app,
    },
    policy: { egress: { allow: ["api.example.test"] }, labels: { confidential: { mayReach: ["model", "user"] } } },
    settle: 0,
    ...rest,
  };
  return scratch({ "agent.py": agent, "cofferdam.yaml": dump(config, { skipInvalid: true }), ...files });
}
