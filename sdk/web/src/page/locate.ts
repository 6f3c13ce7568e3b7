import { GestletError } from "../errors.js";
import type { Place, Places } from "../messages.js";
import type { BundleSource } from "../types.js";
import { SHIPPED, WASM } from "./shipped.js";

const MANIFEST = "manifest.json";

/** Says where a bundle's files are, and the package's own. */
export function locate(source: BundleSource): Places {
  const shipped = new Map<string, Place>();
  for (const [path, file] of Object.entries(SHIPPED)) {
    shipped.set(path, typeof file === "string" ? new Blob([file]) : file.href);
  }
  return { ...locateBundle(source, shipped), shipped, wasm: WASM.href };
}

function locateBundle(source: BundleSource, shipped: Map<string, Place>): Pick<Places, "name" | "bundle"> {
  if (typeof source === "string" && shipped.has(`${source}.gestlet/${MANIFEST}`)) {
    return { name: source, bundle: inside(`${source}.gestlet/`, [...shipped]) };
  }
  if (typeof source !== "string" && !(source instanceof URL)) return picked(Array.from(source));
  const folder = new URL(source, typeof document === "undefined" ? location.href : document.baseURI);
  if (!folder.pathname.endsWith("/")) folder.pathname += "/";
  return { name: String(source), bundle: folder.href };
}

/** The bundle is the folder of the outermost manifest. */
function picked(files: File[]): Pick<Places, "name" | "bundle"> {
  const entries = files.map((file): [string, Place] => [file.webkitRelativePath || file.name, file]);
  const folders = entries
    .filter(([path]) => path === MANIFEST || path.endsWith(`/${MANIFEST}`))
    .map(([path]) => path.slice(0, -MANIFEST.length))
    .sort((first, second) => first.length - second.length);
  if (folders.length === 0) throw new GestletError(`The files have no ${MANIFEST}. Pick a whole .gestlet folder.`);
  return { name: folders[0].slice(0, -1) || "The picked bundle", bundle: inside(folders[0], entries) };
}

function inside(folder: string, files: [string, Place][]): Map<string, Place> {
  const own = files.filter(([path]) => path.startsWith(folder));
  return new Map(own.map(([path, place]) => [path.slice(folder.length), place]));
}
