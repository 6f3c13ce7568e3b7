/** Serves the built demo page on loopback, and opens it in Chromium on a phone's screen. */

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";

const fromDemo = createRequire(new URL("../../../demo_app/web/package.json", import.meta.url));
const { chromium } = fromDemo("playwright-core");
const { preview } = await import(fromDemo.resolve("vite"));

const SCREEN = { width: 360, height: 740 };
/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

/** Run `steps` on the page. It fails if the page throws, or asks for anything but its own files. */
export async function visit({ site, out, flags, query = "" }, steps) {
  const server = await preview({
    configFile: false,
    base: "/any/folder/",
    appType: "mpa",
    build: { outDir: site },
    preview: { host: "127.0.0.1", port: 0 },
  });
  const [home] = server.resolvedUrls.local;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: flags });
  const page = await browser.newPage({ viewport: SCREEN });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  page.on("request", (request) => {
    if (![home, "blob:", "data:"].some((start) => request.url().startsWith(start))) faults.push(request.url());
  });
  try {
    await page.goto(home + query);
    await steps(new Visitor(page, out));
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(faults, await page.locator("body").innerText());
    throw error;
  } finally {
    await browser.close();
    await server.close();
  }
}

/** Someone who has only a keyboard. */
class Visitor {
  constructor(page, out) {
    this.page = page;
    this.out = out;
  }

  sees(selector, text) {
    return this.page.locator(selector).filter({ hasText: text, visible: true }).first().waitFor();
  }

  seesHandPoints() {
    const isDrawnOn = () => {
      const canvas = document.getElementById("points");
      return canvas.width && canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    };
    return this.page.waitForFunction(isDrawnOn, null, { polling: 200 });
  }

  async tabsTo(selector) {
    const control = this.page.locator(selector);
    for (let presses = 0; presses < 60; presses++) {
      if (await control.evaluate((element) => element === document.activeElement)) return;
      const isAhead = await control.evaluate(
        (element) => document.activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
      );
      await this.page.keyboard.press(isAhead ? "Tab" : "Shift+Tab");
    }
    assert.fail(`The Tab key does not reach ${selector}.`);
  }

  async presses(selector) {
    await this.tabsTo(selector);
    await this.page.keyboard.press("Enter");
  }

  async types(selector, text) {
    await this.tabsTo(selector);
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.insertText(text);
  }

  async downloads(selector) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.presses(selector)]);
    await file.saveAs(join(this.out, file.suggestedFilename()));
  }

  /** Also checks that nothing is wider than the screen. */
  async takesScreenshot(name) {
    await this.page.screenshot({ path: join(this.out, `${name}.png`) });
    assert.ok((await this.page.evaluate(() => document.documentElement.scrollWidth)) <= SCREEN.width);
  }
}
