import type { ReadFile } from "../core/bundle.js";
import type { Place } from "../messages.js";

/** Reads from the URL of a folder, or from a list of files. */
export function readerOf(files: string | Map<string, Place>): ReadFile {
  return async (path) => {
    const place = typeof files === "string" ? urlIn(files, path) : files.get(path);
    if (place === undefined) throw new Error("it is missing");
    return new Uint8Array(await (typeof place === "string" ? await download(place) : place).arrayBuffer());
  };
}

/** It keeps the folder's query, which may hold a version or a key. */
function urlIn(folder: string, path: string): string {
  return new URL(path + new URL(folder).search, folder).href;
}

async function download(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  // Many servers answer for a missing file with the app's page.
  if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error("the server gave a web page");
  return response;
}
