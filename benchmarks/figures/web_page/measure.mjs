/** Measures all contenders in one run of Chromium, and prints JSON. figures/web.py starts it. */

import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "./server.mjs";

const [executablePath, folder, camera, mediapipe, task, rounds] = process.argv.slice(2);

const demo = fileURLToPath(new URL("../../../demo_app/web", import.meta.url));
const fromDemo = createRequire(join(demo, "package.json"));
const { chromium } = fromDemo("playwright-core");
const { build } = await import(fromDemo.resolve("vite"));

const CONTENDERS = {
  starter: { library: "gestlet", bundle: "starter" },
  "starter-hands": { library: "gestlet", bundle: "starter-hands" },
  "MediaPipe, one hand": { library: "mediapipe", hands: 1 },
  "MediaPipe, two hands": { library: "mediapipe", hands: 2 },
};

async function buildPage(root, name) {
  const outDir = join(folder, name);
  const alias = { gestlet: fromDemo.resolve("gestlet") };
  await build({ root, base: "./", logLevel: "error", resolve: { alias }, build: { outDir } });
  return outDir;
}

/**
 * One pass over the video, in milliseconds of CPU per second of it. `page_ms` is that of the page's process, with its
 * workers. `graphics_ms` is kept apart: MediaPipe takes frames in through WebGL, which may have to be emulated.
 */
async function timedPass(page, devTools) {
  const processes = async () => (await devTools.send("SystemInfo.getProcessInfo")).processInfo;
  const before = new Map((await processes()).map(({ id, cpuTime }) => [id, cpuTime]));
  const { video_s } = await page.evaluate(() => window.play());
  const after = await processes();
  const spentMs = (kind) => {
    const spent = after.filter(({ type }) => type === kind).map(({ id, cpuTime }) => cpuTime - (before.get(id) ?? 0));
    return Math.round((1000 * spent.reduce((sum, seconds) => sum + seconds, 0)) / video_s);
  };
  return { page_ms: spentMs("renderer"), graphics_ms: spentMs("GPU") };
}

/** What the demo page fetches until it has drawn a hand, which for `starter` includes the hand tracker. */
async function demoDownloadMb(browser, server, model) {
  const page = await browser.newPage();
  await page.goto(`${server.url}/demo/index.html?model=${model}`);
  await page.waitForFunction(() => {
    const canvas = document.getElementById("points");
    return canvas.width && canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  });
  await page.close();
  return server.takeDownloadMb();
}

const server = await serve({
  contenders: await buildPage(fileURLToPath(new URL(".", import.meta.url)), "contenders"),
  demo: await buildPage(demo, "demo"),
  mediapipe,
  "hands.task": task,
  "camera.y4m": camera,
});
const browser = await chromium.launch({
  executablePath,
  args: [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    `--use-file-for-fake-video-capture=${camera}`,
  ],
});
try {
  const devTools = await browser.newBrowserCDPSession();
  const pages = {};
  const contenders = {};
  for (const [name, contender] of Object.entries(CONTENDERS)) {
    const page = (pages[name] = await browser.newPage()); // with a cache of its own
    await page.goto(`${server.url}/contenders/index.html`);
    await page.evaluate((which) => window.prepare(which), contender);
    const found = await page.evaluate(() => window.play()); // also lets the browser optimise the code
    contenders[name] = { ...found, download_mb: server.takeDownloadMb(), passes: [] };
  }
  // In turns, so that other load on the machine falls on all alike.
  for (let round = 0; round < Number(rounds); round++) {
    for (const [name, page] of Object.entries(pages)) contenders[name].passes.push(await timedPass(page, devTools));
  }
  for (const page of Object.values(pages)) await page.close();
  for (const model of ["starter", "starter-hands"]) {
    contenders[model].demo_download_mb = await demoDownloadMb(browser, server, model);
  }
  console.log(JSON.stringify({ chromium: browser.version(), contenders }));
} finally {
  await browser.close();
}
