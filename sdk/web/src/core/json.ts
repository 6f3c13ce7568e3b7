/** Checks for JSON that comes from a file. Each throws a plain error that names what is wrong. */

export type JsonObject = Record<string, unknown>;

export function expect(isRight: boolean, what: string): asserts isRight {
  if (!isRight) throw new Error(`${what} is missing or wrong`);
}

export function object(value: unknown, what: string): JsonObject {
  expect(typeof value === "object" && value !== null && !Array.isArray(value), what);
  return value as JsonObject;
}

export function list(value: unknown, what: string): unknown[] {
  expect(Array.isArray(value), what);
  return value;
}

export function text(value: unknown, what: string): string {
  expect(typeof value === "string", what);
  return value;
}

export function whole(value: unknown, least: number, most: number, what: string): number {
  expect(typeof value === "number" && Number.isInteger(value) && value >= least && value <= most, what);
  return value;
}

export function parse(content: Uint8Array | string): JsonObject {
  const json = typeof content === "string" ? content.replace(/^\uFEFF/, "") : new TextDecoder().decode(content);
  return object(JSON.parse(json), "the top level");
}
