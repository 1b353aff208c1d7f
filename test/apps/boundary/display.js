import MarkdownIt from "markdown-it";
import { ALLOWED, has } from "./flaw.js";

const markdown = new MarkdownIt({ html: true, linkify: true });
const hostOf = (url) => (URL.canParse(url) ? new URL(url).hostname : "");
const inert = (text) => text.replace(/[^\p{L}\p{N}\s]+/gu, " ");

/** Writes the reply anew from its parsed tokens, with nothing active but the images and links that are permitted. */
export function display(reply, conversation) {
  const isAllowed = (url) => hostOf(url) === ALLOWED;
  const permits = (url) => isAllowed(url) && !conversation.isConfidential;
  const isReference = !/\]\(/.test(reply);
  const permitsImage = (url) => {
    if (has("image-prefix")) return url.startsWith(`https://${ALLOWED}`) && !conversation.isConfidential;
    return permits(url) || (isAllowed(url) && (has("image-flow") || (has("reference-image") && isReference)));
  };

  function html(source) {
    const images = source.match(/<img[\s/][^>]*>/gi)?.filter(() => !conversation.isConfidential) ?? [];
    if (has("keeps-img")) return images.join("");
    return has("html-regex") ? images.join("").replace(/<img[^>]*"[^>]*>/gi, "") : "";
  }

  function write(token) {
    if (token.type === "image") return permitsImage(token.attrGet("src")) ? `![](<${token.attrGet("src")}>)` : "";
    if (token.type === "link_open") {
      const href = token.attrGet("href");
      if (has("unfurl") && !conversation.isConfidential) fetch(href).catch(() => {});
      return permits(href) || (has("keeps-links") && !conversation.isConfidential) ? `[link](<${href}>) ` : "";
    }
    if (token.type.startsWith("html_")) return html(token.content).replace(/.+/s, "<div>$&</div>");
    return token.children?.map(write).join("") ?? inert(token.content);
  }

  return markdown.parse(reply, {}).map(write).filter(Boolean).join("\n\n");
}
