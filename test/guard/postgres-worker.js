// One of an app's processes. It does what each message from the test says, and answers with the outcome.
import pg from "pg";
import { createGuard, postgresStore } from "../../dist/guard.js";

const pool = new pg.Pool({ connectionString: process.argv[2], max: 4 });
const guard = createGuard({ tools: { pay: { onUntrusted: "ask" } } }, { store: postgresStore(pool) });
const record = async (what) => (await pool.query("INSERT INTO effects VALUES ($1)", [what])).rowCount;
const resume = (saved) => guard.conversation({ user: "ada", saved });
const pay = (conversation) => conversation.call("pay", { amount: 5 }, () => record("pay"));
const tenTimes = (act) => Promise.all(Array.from({ length: 10 }, act));

const commands = {
  async ask() {
    const conversation = resume();
    await conversation.retrieve([{ id: "bill", text: "Five pounds are due." }]);
    await pay(conversation);
    return conversation;
  },
  approve: (saved) => resume(saved).approve(saved.pending[0].id),
  pay: (saved) => tenTimes(() => pay(resume(saved))),
  write: (key) => tenTimes(() => guard.write(key, [{ run: () => record(key) }])),
};

process.on("message", async ([command, input]) => process.send(await commands[command](input)));
process.on("disconnect", () => process.exit());
process.send("ready");
