/** build.mjs writes this module, from the files of the Python package. */

/** Each file by its path there. A small one is held as text, since a bundler would turn it into a data URL. */
export const SHIPPED: Record<string, URL | string>;
export const WASM: URL;
