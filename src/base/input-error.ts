export interface InputProblem {
  file?: string;
  line?: number;
  /** What is wrong, and what to do about it. */
  message: string;
}

/** A fault in what the user gave us. The CLI prints it without a stack. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: InputProblem[];

  constructor(problems: string | InputProblem | InputProblem[], options?: ErrorOptions) {
    const list = typeof problems === "string" ? [{ message: problems }] : [problems].flat();
    super(list.map(describe).join("\n"), options);
    this.problems = list;
  }
}

function describe({ file, line, message }: InputProblem): string {
  if (file === undefined) return message;
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}
