import { BadExampleError, messageOf } from "../errors.js";
import type { Call, Reply } from "../messages.js";
import { commands } from "./commands.js";

/** Each call waits for the one before it. */
let queue = Promise.resolve();

async function answer({ command, parameters }: Call): Promise<Reply> {
  try {
    return { value: await (commands[command] as (...given: unknown[]) => unknown)(...parameters) };
  } catch (error) {
    const { reason = null, like = null } = error instanceof BadExampleError ? error : {};
    return { failure: { message: messageOf(error), reason, like } };
  }
}

self.onmessage = ({ data }: MessageEvent<Call>) => {
  queue = queue.then(async () => {
    self.postMessage(await answer(data));
  });
};
