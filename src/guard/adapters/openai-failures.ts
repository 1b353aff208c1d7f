/** How OpenAI's built-in tools say that a call failed. Its API takes no other form for their results. */
export const OPENAI_FAILURES = {
  shell: (text: string) => ({ output: [{ stdout: "", stderr: text, outcome: { type: "exit", exitCode: 1 } }] }),
  local_shell: (text: string) => ({ output: text }),
  apply_patch: (text: string) => ({ status: "failed", output: text }),
};
