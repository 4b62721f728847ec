// The page in headless Chromium, opened from file://.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { buildPage, screenshotPath } from "./programs.js";

const STAGE = { width: 960, height: 640 };

// Drawing in software is slow, so the window is small unless someone will look at it.
const SCALE = process.env.SCREENSHOTS ? 1 : 0.5;

const PATIENCE_MILLISECONDS = 120_000;

const pageUrl = pathToFileURL(buildPage()).href;
let browser;

before(async () => {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
    assert.ok(executablePath, "there is no `chromium` on the PATH: set CHROMIUM to a browser");
    browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
});

after(() => browser?.close());

/** Runs in the page. From now on a frame is drawn only when a test says how long it took. */
function fakeFrames() {
    let [waiting, milliseconds] = [null, 0];
    performance.now = () => milliseconds;
    window.requestAnimationFrame = (callback) => {
        waiting = callback;
    };
    window.drawFrames = (times) => {
        for (const seconds of times) waiting((milliseconds += seconds * 1000));
    };
}

/** Runs in the page, which can decode a PNG. */
async function countColours(bytes) {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const pixels = context.getImageData(0, 0, picture.width, picture.height).data;
    return new Set(new Uint32Array(pixels.buffer)).size;
}

/**
 * Opens the arcade for one test, which then fails if the page makes a request or logs an error.
 * With `fakesFrames`, time passes only in `frames`, `wait` and `until`. Keys that repeat need that:
 * on a busy computer, real time can pass between a key going down and coming up.
 */
export async function open(test, query = "", { fakesFrames = false, ...options } = {}) {
    const viewport = { width: STAGE.width * SCALE, height: STAGE.height * SCALE };
    const page = await browser.newPage({ viewport, ...options });
    const url = `${pageUrl}?${query}`;
    const faults = [];
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    test.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    if (fakesFrames) await page.addInitScript(fakeFrames);
    await page.goto(url);

    const arcade = {
        page,
        state: () => page.evaluate("arcadeState()"),
        frames: (times) => page.evaluate((times) => drawFrames(times), times),
        wait: (seconds, fps) => arcade.frames(Array(Math.round(seconds * fps)).fill(1 / fps)),
        /** Waits until `holds` is true of the state, and returns that state. */
        async until(holds) {
            for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await sleep(20)) {
                const state = await arcade.state();
                if (state && holds(state)) return state;
                const seen = JSON.stringify({ ...state, exact: undefined, faults });
                assert.ok(Date.now() < deadline && !faults.length, `${holds} never held: ${seen}`);
                if (state && fakesFrames) await arcade.frames([0.05]);
            }
        },
        async press(keys) {
            for (const key of keys.split(" ")) await page.keyboard.press(key);
        },
        /** Clicks or touches a point of the stage. */
        tap: (x, y) =>
            options.hasTouch
                ? page.touchscreen.tap(x * SCALE, y * SCALE)
                : page.mouse.click(x * SCALE, y * SCALE),
        async screenshot(name) {
            const png = await page.screenshot({ path: screenshotPath(`web-${name}.png`) });
            assert.ok((await page.evaluate(countColours, [...png])) > 5, `${name} is blank`);
        },
    };
    await arcade.until(() => true);
    return arcade;
}
