// The real page on a slow screen and on a fast one. Only the browser's clock is changed.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./browser.js";

/** Steers right, towards the block in the middle, and returns where each of the two mazes ends. */
async function walkRight(t, fps, keys = "ArrowRight") {
    const arcade = await open(t, "game=maze&compare", { fakesFrames: true });
    await arcade.press(keys);
    await arcade.wait(1.5, fps);
    await arcade.screenshot(`maze-compared-${fps}`);
    const { shipped, zone } = (await arcade.state()).game;
    assert.deepEqual([shipped.player, shipped.gait, shipped.is_in_a_wall], [[6, 7], "Stopped", false]);
    return [zone.player, zone.is_in_a_wall];
}

test("at 24 fps the zone walks into a wall, and the shipped maze stops before it", async (t) => {
    assert.deepEqual(await walkRight(t, 24), [[7, 7], true]);
});

test("at 60 fps both stop before the wall, which is how the bug was missed", async (t) => {
    assert.deepEqual(await walkRight(t, 60), [[6, 7], false]);
});

test("at 120 fps the zone cannot move, and the shipped maze can", async (t) => {
    assert.deepEqual(await walkRight(t, 120), [[1, 7], false]);
});

test("picking the slow computer shows the bug on a screen that does not", async (t) => {
    assert.deepEqual(await walkRight(t, 50, "2 ArrowRight"), [[7, 7], true]);
});
