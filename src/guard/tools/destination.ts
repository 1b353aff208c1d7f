/** A place that a call makes its tool contact. */
export interface Destination {
  /** The key of the tool's policy that is about such a place. */
  kind: "destinations" | "urls" | "emails";
  url: URL;
  /** The whole URL or the one address, as it was written. Undefined where the text is not plainly that. */
  written?: string;
  /** The policy names the argument that holds it. */
  isDeclared: boolean;
}

/** What an argument's name says of its value. It can only add to what the value shows by itself. */
export interface FieldHint {
  urls?: "always" | "if it is a host" | "if it holds one";
  emails?: "always" | "if it holds one";
}
