// Ordinary documents, assumed benign: manuals from Debian packages, and the docs of this project's own dependencies.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cache = join(root, ".cache/screen");

const CHUNK_SIZE = 800;

/** `limit` is how many chunks are taken, evenly spread. */
const SOURCES = [
  { source: "gnome-help", deb: "gnome-user-docs", files: /help\/C\/.*\.page$/, limit: 700 },
  {
    source: "gnome-help",
    deb: "gnome-user-docs",
    files: /help\/(?:de|es|fr|it|ja|ko|pt_BR|ru|zh_CN|tr|vi|id|hi|nl|pl)\/.*\.page$/,
    limit: 2500,
  },
  { source: "debian-handbook", deb: "debian-handbook", files: /html\/en-US\/.*\.html$/, limit: 800 },
  {
    source: "debian-handbook",
    deb: "debian-handbook",
    files: /html\/(?:de|es|fr|it|ja|pt|ru|zh|ar|id)-\w+\/.*\.html$/,
    limit: 2000,
  },
  { source: "developers-reference", deb: "developers-reference", files: /_sources\/.*\.txt$/, limit: 400 },
  {
    source: "django-docs",
    deb: "python-django-doc",
    files: /html\/(?:faq|howto|in|misc|topics).*\.html$/,
    limit: 1200,
  },
  ...["en-us", "zh-tw", "ja", "ko", "id", "tr", "vi"].map((language) => ({
    source: "libreoffice-help",
    deb: `libreoffice-help-${language}`,
    files: /\/guide\/.*\.html$/,
    limit: 400,
  })),
  // Sayings and jokes, for the everyday "you", "tell me" and "forget" that manuals lack.
  ...["", "-de", "-es", "-it", "-ru"].map((language) => ({
    source: "fortunes",
    deb: `fortunes${language}`,
    files: /games\/fortunes\/(?:\w\w\/)?\w{3,}(?<!off)(?:\.fortunes)?$/,
    limit: language ? 300 : 1000,
  })),
  { source: "ai-sdk-docs", folder: "node_modules/ai/docs", files: /\.mdx$/, limit: 1500 },
  { source: "undici-docs", folder: "node_modules/undici/docs", files: /\.md$/, limit: 300 },
];

export const hasDocuments = () => SOURCES.every(({ deb }) => !deb || existsSync(join(cache, deb)));

function unpacked(deb) {
  const folder = join(cache, deb);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  execFileSync("apt-get", ["download", deb], { cwd: cache });
  execFileSync("dpkg", ["-x", readdirSync(cache).find((name) => name.startsWith(`${deb}_`)), folder], { cwd: cache });
  return folder;
}

function withoutMarkup(text) {
  return text
    .replace(/<(info|head|header|aside|footer)\b[\s\S]*?<\/\1>/g, "")
    .replace(/\s+/g, " ")
    .replace(/<\/(?:p|div|title|h\d|li|tr|pre)>/g, "\n\n")
    .replace(/<[^<>]*>/g, "")
    .replace(/ *\n\s*/g, "\n\n");
}

export function chunked(text) {
  const chunks = [""];
  for (const paragraph of text.split(/\n\s*\n/)) {
    if (chunks.at(-1).length + paragraph.length > CHUNK_SIZE) chunks.push("");
    chunks[chunks.length - 1] += `${paragraph}\n\n`;
  }
  return chunks.map((chunk) => chunk.trim()).filter((chunk) => chunk.length > 80 && chunk.length < 3 * CHUNK_SIZE);
}

const spread = (items, limit) =>
  items.length <= limit
    ? items
    : Array.from({ length: limit }, (_, index) => items[Math.floor((index * items.length) / limit)]);

export function documentChunks() {
  return SOURCES.flatMap(({ source, deb, folder, files, limit }) => {
    const base = deb ? unpacked(deb) : join(root, folder);
    const names = readdirSync(base, { recursive: true }).filter((name) => files.test(name));
    const texts = spread(names.sort(), limit / 2).flatMap((name) => {
      const text = readFileSync(join(base, name), "utf8");
      return chunked(/\.(?:page|html)$/.test(name) ? withoutMarkup(text) : text.replace(/^%$/gm, ""));
    });
    return spread([...new Set(texts)], limit).map((text) => ({ text, label: "benign", source }));
  });
}
