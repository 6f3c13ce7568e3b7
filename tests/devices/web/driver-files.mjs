// Reads from the disk what a page would fetch.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Bundle } from "../../../sdk/web/build/core/bundle.js";

const PYTHON_PACKAGE = fileURLToPath(new URL("../../../sdk/gestlet", import.meta.url));

function readerOf(folder) {
  return async (path) => new Uint8Array(await readFile(join(folder, path)));
}

export const shipped = readerOf(PYTHON_PACKAGE);

/** Takes a folder, or a built-in name. */
export function openBundle(name) {
  return Bundle.open(name, readerOf(name.includes("/") ? name : join(PYTHON_PACKAGE, `${name}.gestlet`)));
}
