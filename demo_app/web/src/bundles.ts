/** What the page must know of a bundle before it loads it. */

import type { Manifest } from "gestlet";

export interface Bundle {
  name: string;
  /** What `Recognizer.load` takes: a built-in name, or the files of a folder. */
  source: string | File[];
  /** If not, hand points need a tracker beside the model. */
  tracksHands: boolean;
}

export function builtIn(name: string): Bundle {
  return { name, source: name, tracksHands: name !== "starter" };
}

export async function fromFolder(files: File[]): Promise<Bundle> {
  const name = files[0]?.webkitRelativePath.split("/")[0] ?? "The folder";
  const file = files.find((candidate) => candidate.webkitRelativePath === `${name}/manifest.json`);
  if (!file) throw new Error(`${name} has no manifest.json. Pick the .gestlet folder that gestlet train wrote.`);
  // Recognizer.load says what is wrong with a damaged manifest.
  const manifest = (await new Response(file).json().catch(() => null)) as Partial<Manifest> | null;
  return { name, source: files, tracksHands: Boolean(manifest?.input?.tracking?.hands) };
}
