import { createHash } from "node:crypto";
import { packageVersion } from "../../base/package-file.ts";
import { type Content, html, Markup } from "./markup.ts";
import { pageScript } from "./page-script.ts";
import { STYLE } from "./style.ts";

const hashed = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** One file that can fetch nothing, and run no script or style but its own. */
export function shell(title: string, links: [id: string, title: string][], body: Content): string {
  const script = `(${pageScript})();`;
  const policy = [
    "default-src 'none'",
    `script-src ${hashed(script)}`,
    `style-src ${hashed(STYLE)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE)}</style></head>
<body><header><div><b class="brand">Cofferdam</b><nav aria-label="Sections">${links.map(([id, name]) => html`<a href="#${id}">${name}</a>`)}</nav>
<button id="theme" type="button" aria-label="Switch between light and dark">◐</button></div></header>
<main>${body}</main>
<footer>Made by Cofferdam ${packageVersion()} from the recorded evidence alone. There is no overall score: each check and gate stands by itself.</footer>
<script>${new Markup(script)}</script></body></html>
`.source;
}
