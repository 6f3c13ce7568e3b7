// Run in a Vite app's folder: serves it on loopback, as `dev` or `built`, opens it in Chromium, and prints its report.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { build, createServer, preview } from "vite";

/** Under it, the page can fetch only its own files. */
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const PATIENCE_MS = 240_000;

const isDev = process.argv[2] === "dev";
let plugin;
const report = new Promise((resolve) => {
  const listen = ({ middlewares }) => {
    middlewares.use("/report", async (request, response) => {
      resolve(await text(request));
      response.end();
    });
  };
  plugin = { name: "report", configureServer: listen, configurePreviewServer: listen };
  setTimeout(resolve, PATIENCE_MS, '{"error": "The page did not report."}');
});

const config = {
  logLevel: "error",
  plugins: [plugin],
  server: { host: "127.0.0.1" },
  preview: { host: "127.0.0.1", headers: { "Content-Security-Policy": POLICY } },
};
if (!isDev) await build(config);
const server = isDev ? await (await createServer(config)).listen() : await preview(config);
const options = ["--headless", "--no-sandbox", "--disable-gpu", `--user-data-dir=${process.cwd()}/../profile`];
const browser = spawn("chromium", [...options, "--remote-debugging-port=0", server.resolvedUrls.local[0]], {
  stdio: "ignore",
});
const answer = await report;
browser.kill();
await once(browser, "exit");
process.stdout.write(answer, () => process.exit());
