import type { Json, JsonObject } from "../../base/json.ts";
import { list, object, objects, string } from "../fields.ts";
import type { HostedTool } from "../neutral.ts";

/** What is not known to stay with the provider, or to keep to some hosts, may reach any. */
export const reachingAnywhere = (name: string): HostedTool => ({ name, hosts: "any" });

export const stayingWithProvider = (name: string): HostedTool => ({ name, hosts: [] });

/** A filter that is empty, or that only excludes with a leading minus, lets every other domain through. */
export function withinDomains(name: string, filter: Json | undefined): HostedTool {
  const hosts = list(filter)
    .map(string)
    .filter((domain) => !domain.startsWith("-"));
  return { name, hosts: hosts.length > 0 ? hosts : "any" };
}

/** A connector or a tunnel has no URL. */
export function atServer(name: string, url: Json | undefined): HostedTool {
  return string(url) ? { name, hosts: [string(url)], onlyThere: true } : reachingAnywhere(name);
}

/** It is kept by the provider, so the request does not show what it reaches. */
const saved = (name: string): HostedTool => ({ ...reachingAnywhere(name), unseen: true });

/** A tool that runs code. A container that is named by its id got its network when it was made. */
export function runningCode(name: string, { container, environment }: JsonObject): HostedTool[] {
  const { type, network_policy, networkPolicy } = object(container ?? environment);
  const network = object(network_policy ?? networkPolicy);
  if (network.type === "allowlist") return [withinDomains(name, network.allowed_domains ?? network.allowedDomains)];
  const isNamed = /^container_?reference$/i.test(string(type)) || !["", "auto"].includes(string(container));
  return [stayingWithProvider(name), ...(isNamed ? [saved("saved_container")] : [])];
}

/** The keys of a request that make a provider search with no entry in `tools`. */
export const SEARCH_OPTIONS = [
  "web_search_options",
  "data_sources",
  "dataSources",
  "search_parameters",
  "plugins",
  "enable_search",
];

/** OpenAI's search models, OpenRouter's :online and its panel of models that search, and Perplexity's. */
const SEARCH_MODEL = /-search-(preview|api)|:online\b|^openrouter\/fusion|(^|[/:])sonar([-:]|$)|-sonar-.*-online/;
const GROQ_COMPOUND = /(^|\/)compound(-beta)?(-mini)?$/;
/** OpenRouter's plugins that only reshape a request or its answer. */
const RESHAPES = /^(file-parser|response-healing|context-compression|moderation|.*-router)$/;

/** The tools that come with a model or an option. `tool_choice` does not switch them off. */
export function toolsBuiltIn(body: JsonObject, model: string): HostedTool[] {
  const plugins = objects(body.plugins).filter(({ id, enabled }) => enabled !== false && !RESHAPES.test(string(id)));
  const models = [model, ...list(body.models).map(string)];
  const searches =
    models.some((name) => SEARCH_MODEL.test(name)) || Boolean(body.web_search_options) || body.enable_search === true;
  // The web plugin holds the settings of an :online model's search.
  const isSpeltOut = plugins.some(({ id }) => id === "web");
  return [
    ...(searches && !isSpeltOut && body.disable_search !== true
      ? [withinDomains("web_search", body.search_domain_filter)]
      : []),
    ...plugins.map(readPlugin),
    ...(GROQ_COMPOUND.test(model) ? compoundTools(body) : []),
    ...objects(body.data_sources ?? body.dataSources).flatMap(readDataSource),
    ...(body.search_parameters ? liveSearch(object(body.search_parameters)) : []),
    ...savedSettings(body, models),
  ];
}

/** A search of X is not bound by the filter on domains. */
function readPlugin({ id, include_domains, allowed_domains, x_search }: JsonObject): HostedTool {
  if (id === "web") return withinDomains("web_search", x_search ? [] : include_domains);
  return withinDomains(string(id) || "plugins", id === "web-fetch" ? allowed_domains : []);
}

/** Azure may send the query to a second server, to have it embedded. */
function readDataSource({ parameters }: JsonObject): HostedTool[] {
  const { endpoint, embedding_dependency, embeddingEndpoint } = object(parameters);
  const embedder = object(embedding_dependency).endpoint ?? embeddingEndpoint;
  return [endpoint, ...(embedder ? [embedder] : [])].map((url) => atServer("data_sources", url));
}

/** xAI searches unless it is told not to. Of its sources, only the web can be kept to some sites. */
function liveSearch({ mode, sources }: JsonObject): HostedTool[] {
  const sites = objects(sources).map(({ allowed_websites }) => list(allowed_websites));
  const filter = sites.every((own) => own.length > 0) ? sites.flat() : [];
  return mode === "off" ? [] : [withinDomains("search_parameters", filter)];
}

function compoundTools({ compound_custom, search_settings, include_domains }: JsonObject): HostedTool[] {
  const enabled = object(object(compound_custom).tools).enabled_tools;
  return list(enabled ?? ["web_search", "visit_website", "code_interpreter"])
    .map(string)
    .map((name) => {
      if (name === "web_search") return withinDomains(name, object(search_settings).include_domains ?? include_domains);
      return name === "code_interpreter" ? stayingWithProvider(name) : reachingAnywhere(name);
    });
}

/** Saved prompts and presets may bring tools that the request does not show. */
function savedSettings({ prompt, preset, input }: JsonObject, models: string[]): HostedTool[] {
  // Perplexity's go with the Responses API, and all of them search.
  if (input !== undefined && /^\w/.test(string(preset))) return [reachingAnywhere("web_search")];
  const hasPreset = Boolean(preset) || models.some((name) => name.includes("@preset/"));
  const names = [...(object(prompt).id ? ["saved_prompt"] : []), ...(hasPreset ? ["preset"] : [])];
  return names.map(saved);
}

/** These pick among the request's other tools, call them or ask another model, and take data nowhere themselves. */
const PLUMBING = /^(openrouter:)?(tool_search|programmatic_tool_calling|datetime|advisor|apply_patch)$/;
/** The stores and generators of OpenAI, xAI, Mistral and OpenRouter. */
const STAYS = /^(file_search|collections_search|document_library|files|image_generation)$/;
const RUNS_CODE = /^(code_interpreter|code_execution|shell|bash)$/;

/** Of the entries of `tools` that the app does not run, those that the model may use, in OpenAI's spelling. */
export function openAiHostedTools(tools: JsonObject[], choice: Json | undefined): HostedTool[] {
  return tools.filter((tool) => !PLUMBING.test(string(tool.type)) && mayBeChosen(tool, choice)).flatMap(readOpenAiTool);
}

function mayBeChosen(tool: JsonObject, choice: Json | undefined): boolean {
  const { type, tools, allowed_tools } = object(choice);
  if (choice === "none" || type === "function" || type === "custom") return false;
  if (type !== "allowed_tools") return true;
  const family = (of: JsonObject) => string(of.type).replace(/(_preview)?(_[\d_]+)?$/, "");
  return objects(tools ?? object(allowed_tools).tools).some(
    (one) => family(one) === family(tool) && (!one.server_label || one.server_label === tool.server_label),
  );
}

function readOpenAiTool(tool: JsonObject): HostedTool | HostedTool[] {
  const name = string(tool.type);
  const kind = name.replace(/^openrouter:/, "");
  // OpenAI and Perplexity keep their settings in `filters`, OpenRouter in `parameters`, and xAI in the tool itself.
  const settings = { ...tool, ...object(tool.parameters), ...object(tool.filters) };
  if (kind === "mcp") return atServer(name, settings.server_url);
  if (STAYS.test(kind)) return stayingWithProvider(name);
  if (RUNS_CODE.test(kind)) return runningCode(name, settings);
  const isFiltered = /web_(search|fetch)/.test(name) && !settings.x_search;
  return withinDomains(name, isFiltered ? (settings.allowed_domains ?? settings.search_domain_filter) : []);
}
