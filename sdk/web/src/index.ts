export { BadExampleError, GestletError, type Refusal } from "./errors.js";
export { benchmark } from "./page/benchmark.js";
export { Recognizer } from "./page/recognizer.js";
export type * from "./types.js";
