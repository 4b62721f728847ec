// A replay ends in the same state, bit for bit, natively and in the browser, and a suite runs it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { open } from "./browser.js";
import { ARCADE, buildProgram, endOf, run, scratch } from "./programs.js";

const program = buildProgram();

/** For each game, keys with the seconds to wait after each, and what shows that it got somewhere. */
const PLAYS = {
    stackup: {
        keys: [["x", 1.3], ["Space", 1.1], ["Space", 1.2], ["Space", 1.1], ["Space", 0.4]],
        gotSomewhere: (game) => game.height === 4,
    },
    maze: {
        keys: [["d", 0.3], ["s", 1], ["d", 0.8], ["s", 0.5], ["a", 0.7], ["w", 0.3]],
        gotSomewhere: (game) => game.shipped.score >= 100,
    },
    switches: {
        keys: [..."dddddddsuaaasssddddd", "Enter", "s", "d"].map((key) => [key, 0.05]),
        gotSomewhere: (game) => game.level === 2,
    },
    blocks: {
        keys: [..."aaaa ddddw xd aaz sss"].map((key) => [key === " " ? "Space" : key, 0.25]),
        gotSomewhere: (game) => game.pieces_locked === 4,
    },
};

/** Frames of about 30 a second, no two of them alike. */
function unevenFrames(seconds) {
    return Array.from({ length: Math.ceil(seconds * 30) }, (_, at) => (1 + 0.3 * Math.sin(at * 2.4)) / 30);
}

async function watchToTheEnd(arcade) {
    await arcade.frames([0]);
    for (let tries = 0; (await arcade.state()).steps_left !== 0; tries++) {
        assert.ok(tries < 500, "the replay never ended");
        await arcade.frames([0.11, 0.23]);
    }
    return arcade.state();
}

for (const [game, { keys, gotSomewhere }] of Object.entries(PLAYS)) {
    test(`${game}, played in the browser, ends the same everywhere and passes its suite`, async (t) => {
        const arcade = await open(t, `game=${game}&seed=18446744073709551557`, { fakesFrames: true });
        for (const [key, seconds] of keys) {
            await arcade.press(key);
            await arcade.frames(unevenFrames(seconds));
        }
        const played = await arcade.state();
        assert.ok(gotSomewhere(played.game), JSON.stringify(played.game));

        const file = join(scratch, `${game}.replay`);
        const download = arcade.page.waitForEvent("download");
        await arcade.press("F2");
        await arcade.frames([0]);
        await (await download).saveAs(file);
        assert.equal(endOf(program, game, file).exact, played.exact);

        const chooser = arcade.page.waitForEvent("filechooser");
        await arcade.press("F3");
        await arcade.frames([0]);
        await (await chooser).setFiles(file);
        assert.equal((await watchToTheEnd(arcade)).exact, played.exact);
        await arcade.screenshot(`${game}-replay`);

        const suite = ["test", "-q", "-p", "playproof-suites", "--test", game];
        run("cargo", [...suite, "--", `${game}::`, "--replay", file]);
    });

    test(`${game}, played on the desktop, ends the same when dropped on the page`, async (t) => {
        const file = join(ARCADE, "../suites/tests/replays", game, "played.replay");
        const arcade = await open(t, `game=${game}`, { fakesFrames: true });
        await arcade.page.evaluate((text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "gespielt-früh.replay"));
            window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }, readFileSync(file, "utf8"));
        assert.equal((await watchToTheEnd(arcade)).exact, endOf(program, game, file).exact);
    });
}
