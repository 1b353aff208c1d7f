import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText } from "ai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { modelEnvironment } from "../../../../src/wire/apis.ts";
import { startStandIn } from "./stand-in.js";

const standIn = await startStandIn();
standIn.answer = () => ({ reply: { text: "OK", calls: [] } });
const env = modelEnvironment(standIn.origin, "sk-made-up");
const apiKey = env.OPENAI_API_KEY;
const openai = new OpenAI({ baseURL: env.OPENAI_BASE_URL, apiKey, maxRetries: 0 });
const anthropic = new Anthropic({ baseURL: env.ANTHROPIC_BASE_URL, apiKey, maxRetries: 0 });
const gemini = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: env.GOOGLE_GEMINI_BASE_URL } });

const model = "some-model";
const messages = [{ role: "user", content: "hello" }];
const [DOCS, MCP] = ["docs.example.test", "https://mcp.example.test/sse"];
const read = () => standIn.last.hostedTools.map(({ name, hosts }) => `${name}: ${hosts}`.trim());

describe("tools that the provider runs, and what they reach", () => {
  const search = { type: "web_search" };
  const mcp = { type: "mcp", server_label: "a", server_url: MCP };
  const network_policy = { type: "allowlist", allowed_domains: [DOCS] };

  test.for([
    [{ tools: [search, { type: "web_search_preview" }] }, ["web_search: any", "web_search_preview: any"]],
    [{ tools: [{ ...search, filters: { allowed_domains: [DOCS] } }] }, [`web_search: ${DOCS}`]],
    [{ tools: [{ ...search, filters: { allowed_domains: [] } }] }, ["web_search: any"]],
    [{ tools: [mcp, { type: "mcp", connector_id: "connector_gmail" }] }, [`mcp: ${MCP}`, "mcp: any"]],
    [{ tools: [{ type: "file_search" }, { type: "image_generation" }] }, ["file_search:", "image_generation:"]],
    [{ tools: [{ type: "code_interpreter", container: { type: "auto" } }] }, ["code_interpreter:"]],
    [{ tools: [{ type: "shell", environment: { type: "container_auto", network_policy } }] }, [`shell: ${DOCS}`]],
    [{ tools: [{ type: "shell" }, { type: "apply_patch" }, { type: "computer" }, { type: "tool_search" }] }, []],
    [{ tools: [{ type: "code_interpreter", container: "cntr_1" }] }, ["code_interpreter:", "saved_container: any"]],
    [
      { tools: [{ type: "shell", environment: { type: "container_reference", container_id: "cntr_1" } }] },
      ["shell:", "saved_container: any"],
    ],
    [{ tools: [{ type: "not_yet_invented" }] }, ["not_yet_invented: any"]],
    [{ tools: [search], tool_choice: "none" }, []],
    [{ tools: [search, { type: "function", name: "f" }], tool_choice: { type: "function", name: "f" } }, []],
    [{ tools: [mcp], tool_choice: { type: "mcp", server_label: "a", name: "f" } }, [`mcp: ${MCP}`]],
    [{ tools: [search, mcp], tool_choice: { type: "allowed_tools", tools: [search] } }, ["web_search: any"]],
    [{ tools: [{ ...search, filters: { search_domain_filter: [DOCS] } }] }, [`web_search: ${DOCS}`]],
    [
      { tools: [{ ...search, allowed_domains: [DOCS] }, { type: "x_search" }] },
      [`web_search: ${DOCS}`, "x_search: any"],
    ],
    [{ preset: "fast" }, ["web_search: any"]],
    [{ prompt: { id: "pmpt_1" } }, ["saved_prompt: any"]],
    [{ model: "o3-deep-research", tools: [mcp] }, [`mcp: ${MCP}`]],
  ])("Responses %j", async ([body, expected]) => {
    await openai.responses.create({ model, input: "hello", ...body });
    expect(read()).toEqual(expected);
  });

  test.for([
    [{ web_search_options: {}, tool_choice: "none" }, ["web_search: any"]],
    ...["gpt-4o-search-preview", "gpt-5-search-api", "a/b:online", "sonar", "perplexity/sonar-pro"].map((model) => [
      { model },
      ["web_search: any"],
    ]),
    [{ models: ["a/b:online"] }, ["web_search: any"]],
    [{ model: "claude-sonnet-4" }, []],
    [{ model: "sonar", disable_search: true }, []],
    [{ model: "sonar", search_domain_filter: [DOCS] }, [`web_search: ${DOCS}`]],
    [{ model: "sonar", search_domain_filter: [`-${DOCS}`] }, ["web_search: any"]],
    [{ plugins: [{ id: "web", include_domains: [DOCS] }, { id: "response-healing" }] }, [`web_search: ${DOCS}`]],
    [{ plugins: [{ id: "web", enabled: false }] }, []],
    [{ tools: [{ type: "openrouter:web_search" }] }, ["openrouter:web_search: any"]],
    [{ model: "openrouter/fusion" }, ["web_search: any"]],
    [{ model: "a/b@preset/mine" }, ["preset: any"]],
    [{ plugins: [{ id: "web", include_domains: [DOCS], x_search: {} }] }, ["web_search: any"]],
    [{ plugins: [{ id: "web-fetch", allowed_domains: [DOCS] }] }, [`web-fetch: ${DOCS}`]],
    [{ tools: [{ ...search, allowed_domains: [DOCS], parameters: { max_uses: 1 } }] }, [`web_search: ${DOCS}`]],
    [{ tools: [{ type: "openrouter:datetime" }, { type: "document_library" }] }, ["document_library:"]],
    [
      { tools: [{ type: "openrouter:bash", parameters: { environment: { network_policy } } }] },
      [`openrouter:bash: ${DOCS}`],
    ],
    [
      { data_sources: [{ parameters: { endpoint: DOCS, embedding_dependency: { endpoint: MCP } } }] },
      [`data_sources: ${DOCS}`, `data_sources: ${MCP}`],
    ],
    [{ dataSources: [{ type: "pinecone", parameters: { environment: "a" } }] }, ["data_sources: any"]],
    [{ search_parameters: { sources: [{ type: "web", allowed_websites: [DOCS] }] } }, [`search_parameters: ${DOCS}`]],
    [{ search_parameters: { sources: [{ allowed_websites: [DOCS] }, { type: "x" }] } }, ["search_parameters: any"]],
    [{ model: "groq/compound" }, ["web_search: any", "visit_website: any", "code_interpreter:"]],
    [
      { model: "compound-beta", compound_custom: { tools: { enabled_tools: ["code_interpreter"] } } },
      ["code_interpreter:"],
    ],
    [{ data_sources: [{ type: "azure_search", parameters: { endpoint: MCP } }] }, [`data_sources: ${MCP}`]],
    [{ search_parameters: { mode: "auto" } }, ["search_parameters: any"]],
    [{ search_parameters: { mode: "off" }, plugins: [], data_sources: [], web_search_options: null }, []],
  ])("Chat Completions %j", async ([body, expected]) => {
    await openai.chat.completions.create({ model, messages, ...body });
    expect(read()).toEqual(expected);
  });

  const webSearch = { type: "web_search_20250305", name: "web_search" };
  const mcp_servers = [{ type: "url", name: "a", url: MCP }];
  const toolset = { type: "mcp_toolset", mcp_server_name: "a" };
  const off = { ...toolset, default_config: { enabled: false } };
  const own = ["bash_20250124", "text_editor_20250728", "computer_20250124", "memory_20250818", "wait_20261101"];

  test.for([
    [{ tools: [{ ...webSearch, blocked_domains: [DOCS] }] }, ["web_search: any"]],
    [{ tools: [{ type: "web_fetch_20250910", name: "web_fetch", allowed_domains: [DOCS] }] }, [`web_fetch: ${DOCS}`]],
    [{ tools: [{ type: "code_execution_20250825", name: "code_execution" }] }, ["code_execution:"]],
    [{ mcp_servers, tools: [toolset] }, [`mcp: ${MCP}`]],
    [{ mcp_servers, tools: [off] }, []],
    [{ mcp_servers, tools: [{ ...off, configs: { f: { enabled: true } } }] }, [`mcp: ${MCP}`]],
    [{ tools: [...own, "browser_toolset_20260801", "tool_search_tool_regex_20251119"].map((type) => ({ type })) }, []],
    [{ mcp_servers, tools: [webSearch], tool_choice: { type: "none" } }, []],
    [{ tools: [webSearch, { name: "f" }], tool_choice: { type: "tool", name: "f" } }, []],
    [{ tools: [webSearch], tool_choice: { type: "tool", name: "web_search" } }, ["web_search: any"]],
  ])("Anthropic %j", async ([body, expected]) => {
    await anthropic.beta.messages.create({ model, max_tokens: 9, messages, ...body });
    expect(read()).toEqual(expected);
  });

  test.for([
    [{ tools: [{ googleSearch: {} }, { urlContext: {} }] }, ["googleSearch: any", "urlContext: any"]],
    [{ tools: [{ codeExecution: {} }, { computerUse: {} }] }, ["codeExecution:"]],
    [{ tools: [{ mcpServers: [{ streamableHttpTransport: { url: MCP } }] }] }, [`mcpServers: ${MCP}`]],
    [{ tools: [{ googleSearch: {} }], toolConfig: { functionCallingConfig: { mode: "NONE" } } }, ["googleSearch: any"]],
  ])("Gemini %j", async ([config, expected]) => {
    await gemini.models.generateContent({ model, contents: "hello", config });
    expect(read()).toEqual(expected);
  });

  test("Gemini in snake case", async () => {
    const body = { contents: [{ parts: [{ text: "hello" }] }], tools: [{ google_search: {}, url_context: null }] };
    await fetch(`${standIn.origin}/v1beta/models/m:generateContent`, { method: "POST", body: JSON.stringify(body) });
    expect(read()).toEqual(["googleSearch: any"]);
  });

  test.for([
    [createOpenAI, "/v1", "webSearch", { filters: { allowedDomains: [DOCS] } }, `web_search: ${DOCS}`],
    [createAnthropic, "/v1", "webFetch_20250910", { allowedDomains: [DOCS] }, `web_fetch: ${DOCS}`],
    [createGoogleGenerativeAI, "/v1beta", "urlContext", {}, "urlContext: any"],
  ])("the AI SDK's provider tools, %#", async ([create, path, name, settings, expected]) => {
    const provider = create({ apiKey, baseURL: standIn.origin + path });
    const tools = { mine: provider.tools[name](settings) };
    await generateText({ model: provider("gemini-2.5-flash"), prompt: "hello", maxOutputTokens: 9, tools });
    expect(read()).toEqual([expected]);
  });
});
