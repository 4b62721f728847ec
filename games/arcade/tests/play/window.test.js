// The native window takes keys. It runs on an Xvfb of its own, and tells what it did by saving a
// replay.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { buildProgram, endOf, run, scratch, screenshotPath } from "./programs.js";

const program = buildProgram();
let server, env;

before(async () => {
    // Xvfb picks a free display, and prints its number when it is ready.
    const words = ["-displayfd", "1", "-screen", "0", "960x640x24", "-nolisten", "tcp", "-noreset"];
    server = spawn("Xvfb", words, { stdio: ["ignore", "pipe", "ignore"] });
    const [display] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
    env = { ...process.env, DISPLAY: `:${String(display).trim()}` };
});

after(() => server?.kill());

/** Whether the screen shows more than a blank window. Its picture is kept as `name`. */
function isDrawn(name) {
    const picture = screenshotPath(name);
    run("import", ["-window", "root", picture], { env });
    return Number(run("identify", ["-format", "%k", picture])) > 5;
}

/** Opens the menu and types `keys`. Returns the inputs that the game was given, and its state. */
async function play(t, game, keys) {
    const cwd = mkdtempSync(join(scratch, game));
    const arcade = spawn(program, ["--seed", "1"], { cwd, env, stdio: "inherit" });
    const exit = once(arcade, "exit");
    t.after(() => (arcade.kill(), exit));
    async function until(holds, failure) {
        for (let tries = 0; !holds(); tries++) {
            assert.ok(tries < 600 && arcade.exitCode === null, failure);
            await sleep(100);
        }
    }
    const xdotool = (...words) => run("xdotool", words, { env, timeout: 60_000 }).trim();
    const window = xdotool("search", "--sync", "--onlyvisible", "--name", "Playproof arcade");
    xdotool("windowfocus", "--sync", window);
    await until(() => isDrawn("native-menu.png"), "the menu was not drawn");
    xdotool("key", "--delay", "20", ...keys.split(" "), "F2");

    const file = join(cwd, `${game}-1.replay`);
    await until(() => existsSync(file), "no replay was saved");
    await sleep(1000);
    assert.ok(isDrawn(`native-${game}.png`), "the picture is blank");

    const lines = readFileSync(file, "utf8").matchAll(/^input "(\w+)"(?: x(\d+))?$/gm);
    const inputs = [...lines].flatMap(([, input, count]) => Array(Number(count ?? 1)).fill(input));
    return { inputs: inputs.join(" "), game: endOf(program, game, file).game };
}

test("Stackup drops on Space", async (t) => {
    assert.equal((await play(t, "stackup", "Return space")).inputs, "Drop");
});

test("the maze is steered", async (t) => {
    const { inputs, game } = await play(t, "maze", "Right Return Right w");
    assert.deepEqual([inputs, game.shipped.phase], ["Right Up", "Playing"]);
});

test("the puzzle walks, undoes and restarts", async (t) => {
    const { inputs, game } = await play(t, "switches", "3 Down r Right d s BackSpace");
    assert.deepEqual([inputs, game.player], ["Down Restart Right Right Down Undo", [3, 1]]);
});

test("falling blocks move and turn, and Space hard-drops", async (t) => {
    const { inputs, game } = await play(t, "blocks", "4 Left Up z Down space");
    assert.deepEqual([inputs, game.pieces_locked], ["Left Turn TurnBack SoftDrop HardDrop", 1]);
});
