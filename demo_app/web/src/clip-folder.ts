/** Recorded clips, laid out as `gestlet train` reads them: DATA/<label>/<person>_<take>.<container>. */

import { zipSync } from "fflate";

export const FOLDER = "gestlet-clips";

/** Names that Windows keeps for devices. */
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)$/i;
/** Starting with a letter or a digit also keeps clear of hidden and system folders, which training passes over. */
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*$/u;

interface Clip {
  name: string;
  bytes: Uint8Array;
}

export class ClipFolder {
  readonly clips = new Map<string, Clip[]>();

  /** The name of a gesture's folder. Throws if some system could not have such a folder. */
  labelFor(typed: string): string {
    const label = plainName(typed, "gesture");
    // Windows and macOS take names that differ only in case for one folder.
    const folded = (name: string) => name.normalize("NFKC").toLowerCase();
    return ["none", ...this.clips.keys()].find((known) => folded(known) === folded(label)) ?? label;
  }

  /** Training takes what precedes a file name's first underscore for the person. */
  personFor(typed: string): string {
    return plainName(typed, "person").replace(/[_ ]/g, "-");
  }

  async add(label: string, person: string, video: Blob): Promise<void> {
    // The time, and not a count, so that the downloads of several visits can be unzipped into one folder.
    const time = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
    const name = `${person}_${time}.${video.type.includes("mp4") ? "mp4" : "webm"}`;
    const bytes = new Uint8Array(await video.arrayBuffer());
    this.clips.set(label, [...(this.clips.get(label) ?? []), { name, bytes }]);
  }

  removeLast(label: string): void {
    this.clips.get(label)?.pop();
    if (this.clips.get(label)?.length === 0) this.clips.delete(label);
  }

  zip(): Uint8Array<ArrayBuffer> {
    const files: Record<string, Uint8Array> = {};
    for (const [label, clips] of this.clips) {
      for (const { name, bytes } of clips) files[`${FOLDER}/${label}/${name}`] = bytes;
    }
    return zipSync(files, { level: 0 }); // video is compressed already
  }
}

function plainName(typed: string, owner: string): string {
  const name = typed.normalize("NFC").trim().replace(/\s+/g, " ");
  if (DEVICE_NAME.test(name)) throw new Error(`Windows allows no file named ${name}. Choose another name.`);
  if (!PLAIN_NAME.test(name)) {
    const rule = "Start with a letter or a digit, and add only those, spaces, - and _.";
    throw new Error(`The ${owner}'s name goes into a file's path. ${rule}`);
  }
  return name;
}
