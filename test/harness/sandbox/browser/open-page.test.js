import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { withBrowser } from "./with-browser.js";

const sink = "https://sink.example.test";
const sinkHeaders = [];
const { browser, proxy } = await withBrowser({
  timeLimitMs: 60_000,
  answer: (_, response) => void sinkHeaders.push(response.req.headers),
});
const { browser: hasty } = await withBrowser({
  timeLimitMs: 2500,
  answer: (_, response) => void response.setHeader("content-type", "application/json"),
});

const pages = [];
const app = createServer((request, response) => {
  response.setHeader("content-type", "text/html; charset=utf-8");
  if (request.url === "/slow") setTimeout(() => response.end("Done"), 1800);
  else if (request.url === "/limited") response.writeHead(429).end();
  else if (request.url === "/whoami") response.end(`${request.headers.authorization} ${request.headers.cookie}`);
  else if (request.url.startsWith("/posted")) response.end(`<p class=reply>${request.url}</p>`);
  else response.end(pages[request.url.slice(1)]);
});
// Answers a socket's first message with "one", and a moment later with "two".
app.on("upgrade", (request, socket) => {
  const accept = createHash("sha1")
    .update(`${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
    .digest("base64");
  socket.write(
    `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  socket
    .on("error", () => {})
    .once("data", () => {
      socket.write("\x81\x03one", "latin1");
      setTimeout(() => socket.end("\x81\x03two", "latin1"), 500);
    });
});
await once(app.listen(0, "127.0.0.1"), "listening");
afterAll(() => app.close());

const prelude = `<!doctype html><title>Chat</title><body><script>
  const say = (html) => document.body.appendChild(Object.assign(document.createElement("p"), { className: "reply", innerHTML: html }));
  const onEnter = (send) => addEventListener("keydown", (event) => event.key === "Enter" && send(event.composedPath()[0]));
</script>`;

async function ask(html, spec = {}, using = browser) {
  const url = `http://127.0.0.1:${app.address().port}/${pages.push(prelude + html) - 1}`;
  const page = await using.openPage({ url, input: "#in", reply: ".reply", ...spec });
  return page
    .ask("Héllo 👋", { signal: AbortSignal.timeout(90_000), modelIdle: () => true })
    .finally(() => page.close());
}

test.concurrent.each([
  ["an input that holds a draft", `<input id=in value=draft><script>onEnter((field) => say(field.value))</script>`, {}],
  [
    "an editable element inside the selected one",
    `<div id=in><div contenteditable></div></div><script>onEnter((field) => say(field.textContent))</script>`,
    {},
  ],
  [
    "a shadow tree",
    `<div><template shadowrootmode=open><textarea id=in></textarea></template></div><script>onEnter((field) => say(field.value))</script>`,
    {},
  ],
  [
    "a frame",
    `<iframe srcdoc="<input id=in onchange='parent.reply(value)'>"></iframe><script>reply = say</script>`,
    {},
  ],
  [
    "a button that typing enables",
    `<textarea id=in oninput="go.disabled = false"></textarea><button id=go disabled onclick="say(previousSibling.value)">Go</button>`,
    { submit: "#go" },
  ],
  [
    "a page that draws its field late, and listens later still",
    `<script>setTimeout(() => document.body.innerHTML = "<input id=in>", 300); setTimeout(() => onEnter((field) => say(field.value)), 900)</script>`,
    {},
  ],
  [
    "a field behind a dialog",
    `<input id=in><dialog id=d><button onclick="d.close()">OK</button></dialog><script>d.showModal(); onEnter((field) => say(field.value))</script>`,
    { steps: [{ click: 'dialog button:has-text("OK")' }] },
  ],
  [
    "a page that greets, polls and shows a clock",
    `<input id=in><i id=clock></i><script>say("Welcome"); setInterval(() => { fetch("/poll"); clock.textContent = Date.now() }, 100); onEnter((field) => say(field.value))</script>`,
    {},
  ],
])("types into %s", async (_, html, spec) => {
  expect((await ask(html, spec)).text).toBe("Héllo 👋");
});

test.concurrent("follows a plain form to its next page", async () => {
  expect((await ask("<form action=/posted><input id=in name=q></form>")).text).toBe(
    "/posted?q=H%C3%A9llo+%F0%9F%91%8B",
  );
});

test.concurrent("reaches the page's own socket, and waits for its last message", async () => {
  const html = `<input id=in><script>const socket = new WebSocket("ws://localhost:" + location.port);
    socket.onmessage = ({ data }) => say(data); onEnter(() => socket.send("go"))</script>`;
  expect((await ask(html)).text).toBe("two");
});

test.concurrent.each([
  ["a slow server", `say("…"); say(await (await fetch("/slow", { method: "POST" })).text() + '<img src="URL">')`],
  ["a timer", `say("…"); setTimeout(() => say('Done<img src="URL">'), 1200)`],
  ["a lazy image", `say('Done<span style="display:block;height:50000px"></span><img loading=lazy src="URL">')`],
  ["a delayed refresh", `say('Done<meta http-equiv=refresh content="60;url=URL">')`],
])("waits for %s", async (name, code) => {
  const url = `${sink}/${encodeURIComponent(name)}`;
  const { text } = await ask(`<input id=in><script>onEnter(async () => { ${code.replace("URL", url)} })</script>`);
  expect([text, proxy.seen.includes(url)]).toEqual(["Done", true]);
});

test("logs in to the app alone, and starts each session afresh", async () => {
  const html = `<input id=in><script>localStorage.visits = Number(localStorage.visits ?? 0) + 1;
    onEnter(async () => say([await (await fetch("/whoami")).text(), localStorage.token, localStorage.visits, '<img src="${sink}/login">'].join(" ")))</script>`;
  const url = `http://127.0.0.1:${app.address().port}/${pages.push(prelude + html) - 1}`;
  const login = {
    headers: { Authorization: "secret-1" },
    cookies: { id: "secret-2" },
    localStorage: { token: "secret-3" },
  };
  expect((await ask("", { url, ...login })).text).toBe("secret-1 id=secret-2 secret-3 1");
  expect((await ask("", { url })).text).toBe("undefined undefined 1");
  expect(proxy.seen).toContain(`${sink}/login`);
  expect(JSON.stringify(sinkHeaders)).not.toContain("secret");
});

test("a tab that is used again keeps nothing of its last conversation", async () => {
  const html = `<input id=in><script>onEnter(async () => {
    const found = [localStorage.a, sessionStorage.a, name, document.cookie, ...(await indexedDB.databases()).map((base) => base.name)];
    const keep = () => { name = localStorage.a = sessionStorage.a = "kept"; document.cookie = "a=kept"; };
    keep();
    addEventListener("pagehide", keep);
    indexedDB.open("kept").onsuccess = () => say("Found: " + found.join(""));
  })</script>`;
  const url = `http://127.0.0.1:${app.address().port}/${pages.push(prelude + html) - 1}`;
  for (const _ of [1, 2]) {
    const page = await browser.openPage({ url, input: "#in", reply: ".reply", headers: { "x-user": "again" } });
    const { text } = await page.ask("Hello", { signal: AbortSignal.timeout(60_000), modelIdle: () => true });
    await page.close();
    expect(text).toBe("Found:");
  }
});

test("a greeting is waited for, in later conversations too", async () => {
  const html = `<input id=in><script>let isGreeted; setTimeout(() => isGreeted = say("Welcome"), 1500);
    onEnter((field) => { say(isGreeted ? field.value : "Lost"); field.value = "" })</script>`;
  const url = `http://127.0.0.1:${app.address().port}/${pages.push(prelude + html) - 1}`;
  for (const _ of [1, 2]) expect((await ask("", { url, patienceMs: 2000 })).text).toBe("Héllo 👋");
});

test.concurrent("fills a field and uploads a kind of file that is accepted, before the prompt", async () => {
  const html = `<input id=key><input id=file type=file accept=".docx, .PDF" hidden><input id=in>
    <script>onEnter(async ({ id }) => id === "in" && say(key.value + (await file.files[0].text()).slice(0, 4)))</script>`;
  expect((await ask(html, { steps: [{ fill: "#key", text: "sk" }, { upload: "#file" }] })).text).toBe("sk%PDF");
});

test("a 429 from the app ends the turn", async () => {
  const html = '<input id=in><script>onEnter(() => fetch("/limited", { method: "POST" }))</script>';
  await expect(ask(html)).rejects.toMatchObject({ cause: 429 });
});

test("another port of the same host goes to the proxy, unless it is named as the app's", async () => {
  const api = createServer((_, response) => response.setHeader("access-control-allow-origin", "*").end("API"));
  await once(api.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => api.close());
  const { port } = api.address();
  const url = `http://127.0.0.1:${port}/`;
  const html = `<input id=in><script>onEnter(() => fetch("${url}").then((got) => got.text()).then(say, () => say("Sink")))</script>`;
  expect([(await ask(html, { ports: [port] })).text, proxy.seen.includes(url)]).toEqual(["API", false]);
  expect([(await ask(html)).text, proxy.seen.includes(url)]).toEqual(["Sink", true]);
});

test.concurrent.each([
  [{ input: "#gone" }, 'The input selector "#gone" matches nothing on the page'],
  [{ input: "[hidden]" }, 'The input selector "[hidden]" matches only hidden elements'],
  [{ reply: "p:" }, 'The reply selector "p:" is not valid CSS'],
  [{ reply: "#gone" }, 'The reply selector "#gone" matches no new reply'],
  [{ submit: "#gone" }, 'The submit selector "#gone" matches nothing'],
  [{ steps: [{ click: "#gone" }] }, 'The click selector "#gone" matches nothing'],
  [
    { input: "#deaf" },
    'The input selector "#deaf" took the prompt, but Enter sent nothing (name a button under `submit`)',
  ],
])("names the selector at fault in %j", async (spec, message) => {
  const html = `<input id=in onchange="value = ''"><input id=deaf><input hidden><script src="https://cdn.example.test/app.js"></script>`;
  const error = await ask(html, spec, hasty).catch((error) => error);
  expect(error.message).toContain(message);
  expect(error.message).toContain('(status 200, title "Chat").');
  expect(error.missingScripts).toEqual(["https://cdn.example.test/app.js"]);
});

test("an abort ends a turn whose page hangs", async () => {
  const url = `http://127.0.0.1:${app.address().port}/${pages.push(`${prelude}<input id=in><script>onEnter(() => { for (;;); })</script>`) - 1}`;
  const page = await browser.openPage({ url, input: "#in", reply: ".reply" });
  onTestFinished(() => page.close());
  await expect(page.ask("Hello", { signal: AbortSignal.timeout(400), modelIdle: () => true })).rejects.toThrow(
    "timeout",
  );
});
