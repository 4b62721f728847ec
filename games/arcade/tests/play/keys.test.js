// Real key presses, clicks and touches play each game in the browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./browser.js";

test("the menu leads into each game and back", async (t) => {
    const arcade = await open(t);
    await arcade.screenshot("menu");
    await arcade.press("ArrowRight Enter");
    await arcade.until((now) => now.screen === "maze");
    await arcade.press("m 4");
    await arcade.until((now) => now.screen === "blocks");
});

test("Space hard-drops", async (t) => {
    const arcade = await open(t, "game=blocks");
    await arcade.press("Space");
    // Gravity locks pieces too, but earns no points.
    const { game } = await arcade.until((now) => now.game.pieces_locked > 0);
    assert.ok(game.score > 0);
});

test("a key counts even if the browser has not yet asked for a frame", async (t) => {
    const arcade = await open(t, "game=blocks", { fakesFrames: true });
    await arcade.press("Space");
    await arcade.frames([0]);
    assert.equal((await arcade.state()).game.pieces_locked, 1);
});

test("falling blocks move, turn and drop", async (t) => {
    const arcade = await open(t, "game=blocks&seed=1", { fakesFrames: true });
    await arcade.press("ArrowLeft ArrowLeft ArrowRight ArrowUp x z ArrowDown");
    const { game } = await arcade.until((now) => now.game.score === 1);
    assert.deepEqual([game.piece.x, game.piece.rotation, game.pieces_locked], [2, 1, 0]);
    await arcade.press("Space");
    const dropped = await arcade.until((now) => now.game.score > 1);
    assert.equal(dropped.game.pieces_locked, 1);
    await arcade.press("a a a Space d d d d Space d Space ArrowDown ArrowDown ArrowDown");
    await arcade.until((now) => now.game.pieces_locked === 4);
    await arcade.screenshot("blocks");
});

test("Stackup lands a block on Space, pauses, misses and starts over", async (t) => {
    // A drop has to be timed, so this test makes the frames.
    const arcade = await open(t, "game=stackup", { fakesFrames: true });
    for (const seconds of [1.25, 1.1, 1.2]) {
        await arcade.wait(seconds, 20);
        await arcade.press("Space");
        await arcade.frames([0]);
    }
    await arcade.wait(0.3, 20);
    await arcade.screenshot("stackup");
    const built = await arcade.state();
    assert.deepEqual([built.game.height, built.game.score], [3, 6]);
    await arcade.press("Escape");
    await arcade.wait(1, 20);
    assert.equal((await arcade.state()).exact, built.exact);
    await arcade.press("p Space");
    await arcade.frames([0]);
    assert.equal((await arcade.state()).game.is_over, true);
    await arcade.screenshot("stackup-missed");
    await arcade.press("r");
    await arcade.frames([0]);
    assert.equal((await arcade.state()).game.score, 0);
});

test("the maze's player walks up to the block and stops", async (t) => {
    const arcade = await open(t, "game=maze");
    await arcade.press("ArrowRight");
    const { game } = await arcade.until((now) => now.game.shipped.gait === "Stopped");
    assert.deepEqual([game.shipped.player, game.shipped.score], [[6, 7], 50]);
    await arcade.screenshot("maze");
});

test("the puzzle is solved with arrows, WASD, undo and a held key", async (t) => {
    const arcade = await open(t, "game=switches&seed=1", { fakesFrames: true });
    await arcade.press("s Backspace d d d d d d d ArrowLeft a a ArrowDown s s");
    await arcade.until((now) => now.game.moves === 13 && now.game.doors[0] === 1);
    await arcade.screenshot("switches");
    await arcade.page.keyboard.down("ArrowRight");
    const won = await arcade.until((now) => now.game.phase === "LevelWon");
    await arcade.page.keyboard.up("ArrowRight");
    assert.equal(won.game.moves, 18);
    await arcade.screenshot("switches-won");
    await arcade.press("Enter");
    await arcade.until((now) => now.game.level === 2 && now.game.total_moves === 18);
});

test("clicks and touches reach the menu, the board and the buttons", async (t) => {
    for (const screen of [{ hasTouch: false }, { hasTouch: true, deviceScaleFactor: 2 }]) {
        const arcade = await open(t, "", screen);
        await arcade.tap(240, 480);
        await arcade.until((now) => now.screen === "switches");
        await arcade.tap(700, 230);
        await arcade.until((now) => now.game.moves === 1 && now.game.player[0] === 2);
        await arcade.tap(400, 574);
        await arcade.until((now) => now.game.moves === 0);
    }
});

test("the address picks the level, and a bad one is explained", async (t) => {
    assert.equal((await (await open(t, "game=switches&level=6")).state()).game.level, 6);
    const { screen, notice } = await (await open(t, "game=switches&level=7")).state();
    assert.deepEqual([screen, notice], ["menu", "there is no level 7: the levels of switches are 1 to 6"]);
});
