// Turns what tsc wrote to build/ into dist/: the page's module, the worker, their types, and the models.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const PYTHON_PACKAGE = "../gestlet";
const WASM = "ort-wasm-simd-threaded.wasm";
const FOLDERS = [
  ...readdirSync(PYTHON_PACKAGE).filter((name) => name.endsWith(".gestlet")),
  "tracking/hand_graphs/onnx",
  "teaching/matcher_graphs/onnx",
];
/** Bundlers turn files of up to 4 or 8 kB into data URLs, which a strict page may not fetch. */
const SMALL_BYTES = 8192;

/** Copies one of the Python package's files, and gives the code that finds it. Bundlers follow only a literal URL. */
function ship(path) {
  const file = join(PYTHON_PACKAGE, path);
  if (path.endsWith(".json") && statSync(file).size < SMALL_BYTES) return JSON.stringify(readFileSync(file, "utf8"));
  cpSync(file, join("dist/shipped", path));
  return `new URL("./shipped/${path}", import.meta.url)`;
}

function shipModels() {
  const filesIn = (folder) => readdirSync(join(PYTHON_PACKAGE, folder)).map((name) => `${folder}/${name}`);
  const paths = FOLDERS.flatMap(filesIn);
  const entries = paths.filter((path) => /\.(onnx|json)$/.test(path)).map((path) => `"${path}": ${ship(path)},`);
  cpSync(join("node_modules/onnxruntime-web/dist", WASM), join("dist", WASM));
  writeFileSync(
    "build/page/shipped.js",
    `export const SHIPPED = {${entries.join("\n")}};\nexport const WASM = new URL("./${WASM}", import.meta.url);\n`,
  );
}

function shipNotices() {
  const notices = ["tracking", ...FOLDERS].map((folder) => join(PYTHON_PACKAGE, folder, "NOTICE.txt"));
  const texts = ["NOTICE.txt", ...notices.filter(existsSync)].map((file) => readFileSync(file, "utf8"));
  writeFileSync("dist/NOTICE.txt", texts.join("\n"));
  cpSync("../../LICENSE", "dist/LICENSE");
}

rmSync("dist", { recursive: true, force: true });
shipModels();
shipNotices();
for (const name of ["index", "errors", "types", "page/recognizer", "page/benchmark"]) {
  cpSync(`build/${name}.d.ts`, `dist/${name}.d.ts`);
}
const common = { bundle: true, format: "esm", target: "es2022" };
buildSync({
  ...common,
  entryPoints: ["build/worker/main.js"],
  outfile: "dist/worker.js",
  minify: true,
  // Otherwise an app's bundler would follow ONNX Runtime's own URLs, to files that the package does not need.
  define: { "import.meta.url": "self.location.href" },
});
buildSync({ ...common, entryPoints: ["build/index.js"], outfile: "dist/index.js" });
