// Uses the report in headless Chromium, as a reader would. `.ci/page` writes the samples and runs this.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import Ajv from "ajv";
import { schema } from "mutation-testing-report-schema";
import { chromium } from "playwright-core";

const SAMPLES = ["plain", "markup", "large", "stopped"];
const sample = (name) => join(process.env.PLAYPROOF_SAMPLES, name);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

/** Any error on the page, and any request beyond the page itself, fails the test. */
function onPage(title, name, options, body) {
  test(title, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(pathToFileURL(sample(`${name}.html`)).href);
    await body(page);
    await page.close();
    assert.deepEqual(faults, []);
  });
}

const texts = (page, selector) => page.locator(selector).allTextContents();

onPage("it opens with what needs attention", "plain", {}, async (page) => {
  assert.deepEqual(await texts(page, "h1, main > section:first-of-type h3"), [
    "4 things need attention",
    "The control zone does not trip maze::corridor",
    "The named mutant unseen must be detected, but its verdict is survived",
    "No test notices 2 changes to the code",
  ]);
});

onPage("a run that stopped does not look clean", "stopped", {}, async (page) => {
  assert.deepEqual(await texts(page, "h1.bad"), ["Stopped by an error: this run proves nothing"]);
});

onPage("a survivor is shown in its source, with its tests and its commands", "plain", {}, async (page) => {
  await page.click("#attention .survivors a");
  await page.waitForFunction(() => document.querySelectorAll(".mutant").length === 1);
  assert.deepEqual(await texts(page, ".mutant mark"), ["+", "-"]);
  assert.deepEqual(await texts(page, ".added > :last-child"), ["    /* 🐉 */ streak - 1"]);
  assert.deepEqual(await texts(page, ".mutant .tests li"), ["maze::lands"]);
  assert.match((await texts(page, ".command code"))[0], /^cargo playproof mutants .* -F '\^src\/score/);
});

onPage("mutants are filtered by file, verdict and words", "plain", {}, async (page) => {
  const verdicts = () => texts(page, ".mutant .badge");
  assert.deepEqual(await verdicts(), ["survived", "survived"]);
  await page.click("[data-file='src/sound.rs']");
  assert.deepEqual(await texts(page, ".mutant > p"), ["No test runs this code."]);
  await page.selectOption("#verdict", "");
  assert.deepEqual(await verdicts(), ["survived", "accepted", "unviable", "not-built"]);
  await page.selectOption("#file", "");
  await page.fill("#search", "NEVER_grows");
  assert.deepEqual(await verdicts(), ["caught", "hung", "crashed"]);
});

onPage("a cell's details come on hover and on keyboard focus", "plain", {}, async (page) => {
  const readout = () => page.textContent(".readout");
  await page.hover("[role=gridcell].broke");
  assert.match(await readout(), /^zone steady, 23 fps: broke\. .* in frame 7 \(40 ms, at 0\.28 s\)\. height = 146/);
  await page.mouse.move(0, 0);
  await page.focus("[role=gridcell][tabindex='0']");
  for (const [key, cell] of [
    ["ArrowRight", "zone steady, 11 fps: ok"],
    ["End", "zone steady, 144 fps: stalled"],
    ["ArrowDown", "shipped steady, 144 fps: ok"],
  ]) {
    await page.keyboard.press(key);
    assert.ok((await readout()).startsWith(cell), await readout());
  }
  assert.equal(await page.locator("[role=gridcell][tabindex='0']").count(), 1);
  const fill = await page.$eval("[role=gridcell].stalled", (cell) => getComputedStyle(cell).backgroundImage);
  assert.match(fill, /repeating-linear-gradient/);
  const lines = await page.$$eval(".plot polyline", (lines) => lines.map(({ points }) => [points.length, points[0].y]));
  assert.deepEqual(lines, [[135, 0], [135, 1000]]);
});

onPage("a level's solution is stepped through and played", "plain", {}, async (page) => {
  const shown = () => texts(page, ".film pre:visible, .film figcaption");
  await page.click(".film .on");
  assert.deepEqual(await shown(), [".@.", "1 of 2: Right"]);
  await page.click(".film .back");
  assert.equal((await shown())[0], "@..");
  await page.click(".film .play");
  await page.getByText("2 of 2: Right").waitFor();
});

onPage("the check matrix shows lone catches and idle checks", "plain", {}, async (page) => {
  assert.deepEqual(await texts(page, "#check-matrix tr:has(.badge) code"), ["maze::corridor", "maze::first"]);
  await page.selectOption("#grid-file", "src/score.rs");
  assert.deepEqual(await page.$$eval("#grid .alone", (marks) => marks.map((mark) => mark.title)), [
    "maze::never_grows",
    "maze::never_grows",
  ]);
});

onPage("names, messages and source stay text", "markup", {}, async (page) => {
  await page.selectOption("#verdict", "");
  await page.hover("[role=gridcell].broke");
  assert.equal(await page.locator(".mutant").count(), 8);
  assert.equal(await page.locator("img").count(), 0);
  for (const selector of ["title", ".alarm pre", ".survival td", ".readout", ".film pre", ".source", "#grid"]) {
    assert.match(await page.locator(selector).first().textContent(), /<\/script><img src=x/, selector);
  }
});

for (const colorScheme of ["light", "dark"]) {
  const phone = { colorScheme, viewport: { width: 360, height: 740 }, hasTouch: true };
  onPage(`it fits a phone and can be read in ${colorScheme}`, "markup", phone, async (page) => {
    await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const luminance = async (selector, property) => {
      const colour = await page.$eval(selector, (it, property) => getComputedStyle(it)[property], property);
      const [red, green, blue] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ground = await luminance("body", "backgroundColor");
    assert.equal(ground > 0.5, colorScheme === "light");
    for (const selector of ["body", "h1", ".muted", ".link", ".badge.good", ".badge.warn"]) {
      const ink = await luminance(selector, "color");
      assert.ok(Math.max(ink / ground, ground / ink) >= 4.5, selector);
    }
  });
}

onPage("of 20,000 mutants it draws a page at a time, and finds any", "large", {}, async (page) => {
  assert.equal(await page.textContent("#count"), "Showing 20 of 10000");
  assert.ok((await page.locator("*").count()) < 20_000);
  await page.click("#more");
  assert.equal(await page.textContent("#count"), "Showing 40 of 10000");
  const times = await page.evaluate(() => {
    const start = performance.now();
    search.value = "in f19998";
    search.dispatchEvent(new Event("input"));
    return [performance.getEntriesByType("navigation")[0].loadEventEnd, performance.now() - start];
  });
  assert.equal(await page.textContent("#count"), "Showing 1 of 1");
  console.log(`20,000 mutants: loaded in ${times[0].toFixed()} ms, searched in ${times[1].toFixed()} ms`);
});

onPage("the JUnit files are well-formed XML", "stopped", {}, async (page) => {
  for (const name of SAMPLES) {
    const parsed = await page.evaluate((xml) => {
      const parsed = new DOMParser().parseFromString(xml, "text/xml");
      const count = (selector) => parsed.querySelectorAll(selector).length;
      return { strays: count("parsererror, img"), cases: count("testcase"), said: parsed.documentElement.getAttribute("tests") };
    }, readFileSync(sample(`${name}.xml`), "utf8"));
    assert.deepEqual([parsed.strays, parsed.cases], [0, Number(parsed.said)], name);
  }
});

test("the elements JSON follows its published schema", () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  const read = (name) => JSON.parse(readFileSync(sample(`${name}.json`), "utf8"));
  for (const name of SAMPLES) assert.ok(isValid(read(name)), JSON.stringify(isValid.errors));
  const wrong = read("plain");
  wrong.files["src/score.rs"].mutants[0].status = "caught";
  assert.ok(!isValid(wrong));
});
