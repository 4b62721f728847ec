// Starts the program that is inside the page. The other side is src/platform/web.rs, and
// `importObject`, `animation`, `wasm_memory` and `wasm_exports` belong to miniquad's gl.js.
"use strict";

const memoryAt = (address, length) => new Uint8Array(wasm_memory.buffer, address, length);
const textAt = (address, length) => new TextDecoder().decode(memoryAt(address, length));

// `?game=maze&fps=24&compare` is the command line `maze --fps=24 --compare`.
const commandLine = [...new URLSearchParams(location.search)].map(([name, value]) =>
    name === "game" ? value : value === "" ? `--${name}` : `--${name}=${value}`);

// The program's clock is the time of the frame. gl.js would read the wall clock, which has only
// whole milliseconds and can be set back.
let frameMilliseconds = 0;
const drawFrame = animation;
animation = (milliseconds) => {
    frameMilliseconds = milliseconds;
    drawFrame();
};

// gl.js takes a name's length for its size in bytes, so it is given only ASCII.
function openFiles(files) {
    const renamed = [...files].map((file) => new File([file], file.name.replace(/[^ -~]/g, "?")));
    return dropOnProgram({ preventDefault() {}, dataTransfer: { files: renamed } });
}
let dropOnProgram;

let state = null;

/** What is on the screen, as `playproof-arcade --no-window` prints it. Null until it has started. */
function arcadeState() {
    wasm_exports?.arcade_send_state();
    return state;
}

Object.assign(importObject.env, {
    now: () => (performance.timeOrigin + frameMilliseconds) / 1000,
    page_arguments(address, capacity) {
        const json = new TextEncoder().encode(JSON.stringify(["arcade", ...commandLine]));
        memoryAt(address, capacity).set(json.subarray(0, capacity));
        return json.length;
    },
    page_download(name, nameLength, text, textLength) {
        const link = document.createElement("a");
        link.download = textAt(name, nameLength);
        link.href = URL.createObjectURL(new Blob([memoryAt(text, textLength)]));
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
    page_ask_for_file() {
        const picker = Object.assign(document.createElement("input"), { type: "file" });
        picker.onchange = () => openFiles(picker.files);
        picker.click();
    },
    page_receive_state(json, length) {
        state = JSON.parse(textAt(json, length));
    },
});

// gl.js's own `load` fetches the program, which a page on file:// may not do.
async function start() {
    const base64 = document.getElementById("program").textContent;
    const program = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const { instance } = await WebAssembly.instantiate(program, importObject);
    wasm_memory = instance.exports.memory;
    wasm_exports = instance.exports;
    wasm_exports.main();
    // macroquad hears keys only from its first frame on, and a busy browser is slow to ask for one.
    frameMilliseconds = performance.now();
    wasm_exports.frame();
    dropOnProgram = window.ondrop;
    window.ondrop = (event) => {
        event.preventDefault();
        openFiles(event.dataTransfer.files);
    };
}

start().catch((error) => {
    document.body.textContent = `The arcade could not start: ${error}`;
    throw error;
});
