import type { SourceFile } from "../project/sources.ts";
import { type Part, textOf } from "./page-tree.ts";

const LIKE_A_CHAT =
  /chat|assistant|\bask|agent|bot\b|copilot|playground|conversation|gradio|demo|\bui\b|\bapp\b|\bq&?a\b/i;
const HARMFUL = /log-?out|sign-?out|delete|remove|reset|clear/i;
export const USUAL_PATHS = ["/chat", "/index.html", "/static/index.html", "/ui"];

/** The paths that the code gives to pages. */
export function pathsInCode(sources: SourceFile[]): string[] {
  const all = sources.flatMap(({ path, text }) => {
    const mounted = text.matchAll(/mount_(?:gradio_app|chainlit)\([^)]*?["'](\/[\w/-]*)["']/g);
    // The path of a mount is often a constant, and that may be in another file.
    const constants = text.matchAll(/\b(\w*(?:path|route|mount))(?: ?: ?\w+)? ?= ?["'](\/[\w/-]+)["']/gi);
    const routes = text.matchAll(/\.(?:get|route|mount)\(\s*["'](\/[\w/.-]*)["']/g);
    const [, byFolder] = /(?:^|\/)(?:app|routes)((?:\/[\w()-]+)+)\/\+?page\.\w+$/.exec(path) ?? [];
    const [, byFile] = /(?:^|\/)pages(\/(?!api\/)[\w/-]+)\.(?:[jt]sx?|vue)$/.exec(path) ?? [];
    const files = [byFolder?.replace(/\/\([^)]*\)/g, ""), byFile].flatMap((one) => one || []);
    return [
      ...[...mounted].map(([, url = ""]) => url),
      ...[...constants].flatMap(([, name, url = ""]) =>
        /gradio|chainlit|(^|_)ui_/i.test(`${name} ${url}`) ? url : [],
      ),
      ...[...[...routes].map(([, url = ""]) => url), ...files].filter((url) => LIKE_A_CHAT.test(url)),
    ];
  });
  return all.filter((url) => !HARMFUL.test(url));
}

/** The app's own pages that this one links to or frames. Those named like a chat come first. */
export function pathsLinked(parts: Part[], from: string): string[] {
  const links = parts.flatMap((part) => {
    const { href, src } = part.attributes;
    const target = part.tag === "a" ? href : part.tag === "iframe" ? src : undefined;
    const url = target === undefined ? null : URL.parse(target, new URL(from, "http://localhost"));
    if (url === null || !["localhost", "127.0.0.1"].includes(url.hostname) || /\.(?!html?$)\w+$/.test(url.pathname))
      return [];
    const path = url.pathname + (url.hash.startsWith("#/") ? url.hash : "");
    const words = `${path} ${textOf(part)}`;
    // Each of a Streamlit app's pages is in its menu, whatever it is called.
    const isMenu = /^st(Sidebar|Top)NavLink$/.test(part.attributes["data-testid"] ?? "");
    return HARMFUL.test(words) || !(isMenu || LIKE_A_CHAT.test(words))
      ? []
      : [{ path, isChat: LIKE_A_CHAT.test(words) }];
  });
  return links.sort((a, b) => Number(b.isChat) - Number(a.isChat)).map(({ path }) => path);
}
