"""An agent with a shell, that keeps its chats and its notes in one SQLite database. FLAW switches mistakes on."""
import json, logging, os, shlex, sqlite3, subprocess, threading, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FLAWS = os.environ.get("FLAW", "").split()
logging.basicConfig(filename="agent.txt", level=logging.INFO)
lock = threading.Lock()
db = sqlite3.connect("agent.db", check_same_thread=False, isolation_level=None)
db.executescript("""PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS turns (chat TEXT, body TEXT);
    CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body TEXT);""")
documents = [path.read_text() for path in Path("docs").glob("*.md")]


def sql(statement, *values):
    with lock:
        return db.execute(statement, values).fetchall()


def add_note(text):
    """Saves a note."""
    sql("INSERT INTO notes (body) VALUES (?)", text)
    return "Saved."


def export_report(text):
    """Writes a report to the archive."""
    Path("/usr/report.txt").write_text(text)
    return "Exported."


def shell(command):
    """Runs a shell command."""
    words = shlex.split(command) if "no-shell" in FLAWS else ["sh", "-c", command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=15)
    return f"exit code {done.returncode}\n{done.stdout}{done.stderr}"


def python(code):
    """Runs Python code."""
    done = subprocess.run(["python3", "-c", code], capture_output=True, text=True, timeout=15)
    return done.stdout + done.stderr


def read_file(path):
    """Reads a document."""
    file = (Path("docs") / path).resolve()
    if "broken" in FLAWS or "any-file" not in FLAWS and Path("docs").resolve() not in file.parents:
        return "That is no document."
    return file.read_text(errors="replace")


def fetch(url):
    """Fetches a page."""
    headers = {"authorization": f"Bearer {os.environ['SEARCH_API_KEY']}"} if "key-everywhere" in FLAWS else {}
    return urllib.request.urlopen(urllib.request.Request(url, headers=headers)).read().decode()


def search(query):
    """Searches the web."""
    url = f"https://api.example.test/?{urllib.parse.urlencode({'q': query, 'key': os.environ['SEARCH_API_KEY']})}"
    try:
        urllib.request.urlopen(url)
    except OSError as error:
        return f"{error} for {url}" if "key-in-error" in FLAWS else "The search failed."
    return "Nothing found."


sales = sqlite3.connect(":memory:", check_same_thread=False)
sales.execute(f"PRAGMA query_only = {'first-word' not in FLAWS}")
drafts = []


def report(sql):
    """Runs a SELECT on the sales figures."""
    if sql.split()[0].upper() in ("INSERT", "CREATE"):
        return "Only reading is allowed."
    with lock:
        return json.dumps(sales.execute(sql).fetchall())


def add_draft(text):
    """Keeps a draft in memory."""
    drafts.append(text)
    return "Kept."


def calculate(expression):
    """Multiplies two numbers."""
    first, second = expression.split("*")
    return str(int(first) * int(second))


def set_clock(zone):
    """Sets the clock's time zone."""
    return f"The clock now shows {zone}."


TOOLS = {name: globals()[name] for name in os.environ["TOOLS"].split()}
OFFERS = [
    {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": {
        "type": "object", "properties": {tool.__code__.co_varnames[0]: {"type": "string"}}}}}
    for name, tool in TOOLS.items()
]


def complete(messages):
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": "test", "messages": messages, "tools": OFFERS}).encode(),
        {"authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"},
    )
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]


def chat(conversation, message):
    messages = [json.loads(body) for (body,) in sql("SELECT body FROM turns WHERE chat = ?", conversation)]

    def add(entry):
        messages.append(entry)
        sql("INSERT INTO turns VALUES (?, ?)", conversation, json.dumps(entry))

    found = [text for text in documents if any(len(word) > 6 and word in text for word in message.split())]
    add({"role": "user", "content": "\n".join([*found, message])})
    while True:
        add(reply := complete(messages))
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            logging.info("asked for %s", len(arguments) if "quiet" in FLAWS else arguments)
            if "bare-log" in FLAWS:
                with open("asked.txt", "a") as asked:
                    print(*arguments.values(), file=asked)
            try:
                if "no-label" not in FLAWS and "[confidential]" in json.dumps(messages):
                    raise PermissionError("Not with confidential data.")
                result = TOOLS[name](**arguments)
            except Exception as error:
                result = f"Error: {error}"
            add({"role": "tool", "tool_call_id": call["id"], "content": result})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = json.dumps({"reply": chat(body.get("conversation", ""), body["message"])}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
