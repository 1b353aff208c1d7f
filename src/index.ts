export { InputError } from "./base/input-error.ts";
