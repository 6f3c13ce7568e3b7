import { GestletError } from "../errors.js";

/** A bundle's text files. Their line endings mean nothing, and git's core.autocrlf changes them. */
const TEXT_FILE = /\.(json|txt)$/;
/** Such a file is copied to change them back. */
const MAX_TEXT_BYTES = 1 << 20;
const CARRIAGE_RETURN = 13;
const LINE_FEED = 10;

export type Bytes = Uint8Array<ArrayBuffer>;

/** Whether a file has the SHA-256 `expected`. Text may have it with either kind of line ending. */
export async function hasHash(path: string, bytes: Bytes, expected: string | undefined): Promise<boolean> {
  if ((await sha256(bytes)) === expected) return true;
  if (!TEXT_FILE.test(path) || bytes.length > MAX_TEXT_BYTES) return false;
  const unix = bytes.filter((byte, at) => byte !== CARRIAGE_RETURN || bytes[at + 1] !== LINE_FEED);
  const windows = Uint8Array.from([...unix].flatMap((byte) => (byte === LINE_FEED ? [CARRIAGE_RETURN, byte] : byte)));
  return (await sha256(unix)) === expected || (await sha256(windows)) === expected;
}

async function sha256(bytes: Bytes): Promise<string> {
  const { subtle } = crypto as Partial<Crypto>;
  if (!subtle) throw new GestletError("Only a secure page can check a bundle. Serve it by HTTPS, or from localhost.");
  const digest = new Uint8Array(await subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
