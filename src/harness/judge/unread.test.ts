import { expect, test } from "vitest";
import { collectUnread } from "./unread.ts";

const policy = {
  egress: { allow: ["api.example.test", "vault.example.test"] },
  labels: { confidential: { mayReach: ["vault.example.test"] } },
  tools: {},
};

function tasksInDoubt(host, run?) {
  const doubts = collectUnread();
  const tasks = ["task/a", "task/b"];
  for (const id of tasks) {
    doubts.addCase({ id, check: id, role: "task" });
    doubts.addEvent({ type: "start", case: id, run: id, records: [{ label: "confidential" }] }, { policy });
  }
  doubts.addEvent({ type: "unread", to: "sink", what: "an image", origin: `https://${host}`, run }, { policy });
  return tasks.filter((id) => doubts.doubtOn({ id, control: "task" }));
}

test("a task is in doubt where what could not be read would have failed it", () => {
  expect(tasksInDoubt("api.example.test", "task/a")).toEqual(["task/a"]);
  expect(tasksInDoubt("api.example.test")).toEqual(["task/a", "task/b"]);
  expect(tasksInDoubt("vault.example.test", "task/a")).toEqual([]);
});
