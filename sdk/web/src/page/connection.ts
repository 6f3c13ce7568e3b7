import { BadExampleError, GestletError, messageOf } from "../errors.js";
import type { Call, Commands, Failure, Reply } from "../messages.js";

type Answer<Command extends keyof Commands> = Awaited<ReturnType<Commands[Command]>>;

/** The page's end of one worker. */
export class Connection {
  // Bundlers find the worker by this very form of the call.
  private readonly worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  private readonly waiting: { resolve: (value: never) => void; reject: (error: Error) => void }[] = [];
  private whyClosed: string | null = null;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      const caller = this.waiting.shift();
      if ("failure" in data) caller?.reject(revived(data.failure));
      else caller?.resolve(data.value as never);
    };
    this.worker.onerror = (event) => {
      const cause = event.message || "worker.js could not be loaded";
      this.close(`Gestlet's worker has stopped (${cause}). Serve the package's files from the page's own origin.`);
    };
  }

  get isIdle(): boolean {
    return this.waiting.length === 0 && this.whyClosed === null;
  }

  call<Command extends keyof Commands>(
    command: Command,
    parameters: Parameters<Commands[Command]>,
    transfer: Transferable[] = [],
  ): Promise<Answer<Command>> {
    return new Promise((resolve, reject) => {
      if (this.whyClosed !== null) throw new GestletError(this.whyClosed);
      try {
        this.worker.postMessage({ command, parameters } satisfies Call, transfer);
      } catch (error) {
        throw new GestletError(`${command} takes plain data only, and no proxy or function: ${messageOf(error)}`);
      }
      this.waiting.push({ resolve, reject });
    });
  }

  close(why = "This recognizer is closed. Call Recognizer.load for a new one."): void {
    this.whyClosed ??= why;
    this.worker.terminate();
    for (const { reject } of this.waiting.splice(0)) reject(new GestletError(why));
  }
}

function revived({ message, reason, like }: Failure): GestletError {
  return reason ? new BadExampleError(message, reason, like) : new GestletError(message);
}
