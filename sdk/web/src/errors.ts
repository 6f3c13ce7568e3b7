/** A mistake in input or set-up. The message names the cause and the remedy. */
export class GestletError extends Error {
  override name = "GestletError";
}

export type Refusal = "unseen" | "too-like" | "ordinary";

/** An example was not taught. `like` is the known gesture that it is too like. */
export class BadExampleError extends GestletError {
  override name = "BadExampleError";

  constructor(
    message: string,
    readonly reason: Refusal,
    readonly like: string | null = null,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
