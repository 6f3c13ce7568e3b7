/** A static server on loopback that remembers which files it has served. */

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** `places` gives the file or folder behind each first part of a URL's path. */
export async function serve(places) {
  const served = new Set();
  const server = createServer((request, response) => {
    const [, place, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    const file = Object.hasOwn(places, place) && join(places[place], ...rest);
    if (!file || !existsSync(file)) return response.writeHead(404).end();
    if (extname(file) !== ".y4m") served.add(file);
    response.writeHead(200, { "Content-Type": TYPES[extname(file)] ?? "application/octet-stream" });
    response.end(readFileSync(file));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,

    /** The megabytes served since the last call, had they been gzipped at the usual level. Footage does not count. */
    takeDownloadMb() {
      const bytes = [...served].reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
      served.clear();
      return bytes / 1e6;
    },
  };
}
