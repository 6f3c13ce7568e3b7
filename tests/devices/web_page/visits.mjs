/** The visits that test_web_page.py pays to the demo page: `node visits.mjs VISIT SITE OUT [ARGUMENT...]`. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { visit } from "./browser.mjs";

const [name, site, out, ...rest] = process.argv.slice(2);

const FAKE_CAMERA = "--use-fake-device-for-media-stream";
const ALLOW = "--use-fake-ui-for-media-stream";

/** Chromium plays the clip over and over. */
function filming(query) {
  const clip = `--use-file-for-fake-video-capture=${join(out, "camera.y4m")}`;
  return { site, out, query, flags: [FAKE_CAMERA, ALLOW, clip] };
}

async function swipes(bundle, notABundle) {
  await visit(filming("?model=starter"), async (user) => {
    await user.sees("#events li", /^(left|right) /);
    await user.seesHandPoints();
    await user.takesScreenshot("swipes");

    await user.page.setInputFiles("#folder", notABundle);
    await user.sees("#model-status", "has no manifest.json");
    await user.page.setInputFiles("#folder", bundle);
    await user.sees("#model-status", "mine.gestlet is ready");
    await user.sees("#events li", /^(left|right) /);

    await user.types("#record-label", "../up");
    await user.presses("#record");
    await user.sees("#record-status", "goes into a file's path");
    await user.types("#record-person", "Anna B_C");
    await user.types("#record-label", "größer");
    await user.presses("#record");
    await user.sees("#clips li", "größer: 1 clip");
    await user.downloads("#download-clips");
    await user.takesScreenshot("recording");

    await user.presses("#benchmark");
    await user.sees("#benchmark-status", "Timed mine.gestlet");
    await user.downloads("#download-benchmark");
    await user.takesScreenshot("benchmark");
  });
}

async function teaching(label) {
  await visit(filming(), async (user) => {
    await user.sees("#headline", "Holding palm");
    await user.seesHandPoints();
    await user.takesScreenshot("holding");

    await user.tabsTo("#model");
    await user.page.keyboard.press("End");
    await user.sees("#model-status", "blank-hands is ready");
    await user.seesHandPoints();
    await user.types("#teach-label", label);
    await user.presses("#teach");
    await user.page.keyboard.press("Escape");
    await user.sees("#teach-status", "Cancelled");
    await user.presses("#teach");
    await user.takesScreenshot("countdown");
    await user.sees("#teach-status", `Learnt ${label}, a held pose`);
    await user.sees("#teach", "2 of 3");

    await user.page.reload();
    await user.sees("#taught li", `${label}: a held pose, shown 1 time`);
    await user.sees("#headline", `Holding ${label}`);
    await user.downloads("#download-taught");
    await user.takesScreenshot("taught");
    assert.equal(await user.page.locator("img").count(), 0, "The label was taken for HTML.");

    await user.presses("#taught button");
    await user.sees("#teach-status", "Removed");
    await user.page.reload();
    await user.sees("#model-status", "blank-hands is ready");
    assert.equal(await user.page.locator("#taught li").count(), 0);
  });
}

async function withoutCamera(why) {
  const { flags, explanation } = {
    refused: { flags: [FAKE_CAMERA, "--deny-permission-prompts"], explanation: "The camera was refused" },
    missing: { flags: [`${FAKE_CAMERA}=device-count=0`, ALLOW], explanation: "No camera was found" },
  }[why];
  await visit({ site, out, flags, query: "?model=starter" }, async (user) => {
    await user.sees("#camera-message", explanation);
    await user.takesScreenshot(why);
    await user.presses("#camera-retry");
    await user.sees("#camera-message", explanation);
  });
}

await { swipes, teaching, withoutCamera }[name](...rest);
