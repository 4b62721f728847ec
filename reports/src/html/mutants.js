// Lists the mutants, a page at a time. The report's text is only ever set as text, never as HTML.
"use strict";

const CARDS_PER_PAGE = 20;
const GRID_ROWS_PER_PAGE = 60;
const CONTEXT_LINES = 3;
const MORE_CONTEXT_LINES = 20;
const TESTS_UNFOLDED_MAX = 4;
const TONES = { survived: "bad", accepted: "warn", caught: "good", crashed: "good", hung: "good" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const mutants = data.mutants.map(
  ([file, description, verdict, place, replacement, failed, reached, reason, rerun, accept], index) => ({
    index, file, description, verdict, place, replacement, failed, reached, reason, rerun, accept,
  }),
);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const splitSources = new Map();
function linesOf(file) {
  if (!splitSources.has(file)) splitSources.set(file, (data.sources[file] ?? "").split("\n"));
  return splitSources.get(file);
}

function sourceLine(className, number, ...parts) {
  const sign = { removed: "−", added: "+" }[className] ?? " ";
  const gutter = make("span", { className: "gutter" }, `${number} ${sign}`);
  return make("div", { className }, gutter, make("span", {}, parts));
}

/** The lines of `before + edited + after`, with `edited` marked. */
function markedLines(className, firstNumber, before, edited, after) {
  const pieces = edited.split("\n");
  return pieces.map((piece, at) => {
    const [, indent, text] = at > 0 ? piece.match(/^(\s*)(.*)$/s) : [piece, "", piece];
    const number = firstNumber ? firstNumber + at : "";
    const end = at === pieces.length - 1 && after;
    return sourceLine(className, number, at === 0 && before, indent, text && make("mark", {}, text), end);
  });
}

function diff({ file, place: [first, firstColumn, last, lastColumn], replacement }, context) {
  const lines = linesOf(file);
  // Columns count characters, which a string's own indices do not.
  const [head, tail] = [first, last].map((number) => [...(lines[number - 1] ?? "")]);
  const before = head.slice(0, firstColumn - 1).join("");
  const after = tail.slice(lastColumn - 1).join("");
  const whole = lines.slice(first - 1, last).join("\n");
  const plain = (from, to) => lines.slice(from, to).map((text, at) => sourceLine("", from + at + 1, text));
  const isDeleted = (before + replacement + after).trim() === "";
  return make(
    "div",
    { className: "source", tabIndex: 0 },
    make(
      "div",
      {},
      plain(Math.max(0, first - 1 - context), first - 1),
      markedLines("removed", first, before, whole.slice(before.length, whole.length - after.length), after),
      !isDeleted && markedLines("added", 0, before, replacement, after),
      plain(last, last + context),
    ),
  );
}

function testList(lead, numbers) {
  const names = numbers.map((number) => make("li", {}, make("code", {}, data.tests[number])));
  const open = numbers.length <= TESTS_UNFOLDED_MAX;
  return make("details", { className: "tests", open }, make("summary", {}, lead), make("ul", {}, names));
}

function explanation({ verdict, failed, reached }) {
  const tests = ({ length }) => (length === 1 ? "1 test" : `${length} tests`);
  if (failed.length > 0) return testList("Detected by", failed);
  if (reached?.length > 0) return testList(`Reached by ${tests(reached)}, and noticed by none`, reached);
  const text = reached
    ? "No test runs this code."
    : { unviable: "It does not compile.", "not-built": "cfg leaves this code out of the build." }[verdict];
  const isUnknown = !text && TONES[verdict] !== "good";
  return make("p", {}, isUnknown ? "Every test passes. Which of them reach it is not known." : text);
}

function command(label, text) {
  const code = make("code", {}, text);
  const copy = make("button", { type: "button", ariaLabel: `Copy: ${label}` }, "Copy");
  copy.addEventListener("click", async () => {
    // Where the clipboard is out of reach, the selection is ready for the user's own copy.
    getSelection().selectAllChildren(code);
    copy.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => "Selected") ?? "Selected";
  });
  return make("div", { className: "command" }, make("span", { className: "muted" }, label), code, copy);
}

function card(mutant) {
  let context = CONTEXT_LINES;
  const source = make("div", {}, diff(mutant, context));
  const widen = make("button", { type: "button", className: "link" }, "More source");
  widen.addEventListener("click", () => {
    context += MORE_CONTEXT_LINES;
    source.replaceChildren(diff(mutant, context));
  });
  const place = `${mutant.file}:${mutant.place[0]}:${mutant.place[1]}`;
  return make(
    "article",
    { className: "card mutant" },
    make(
      "div",
      { className: "heading" },
      make("h3", {}, make("span", { className: `badge ${TONES[mutant.verdict] ?? ""}` }, mutant.verdict), " ", mutant.description),
      make("p", {}, make("a", { href: `#mutant-${mutant.index}` }, make("code", {}, place)), " · ", widen),
    ),
    source,
    mutant.reason && make("p", { className: "reason" }, `Accepted: ${mutant.reason}`),
    explanation(mutant),
    mutant.rerun && command("Rerun", mutant.rerun),
    mutant.accept && command("Accept", mutant.accept),
  );
}

function setUpList() {
  const [file, verdict, search, list, more] = ["file", "verdict", "search", "list", "more"].map(byId);
  let matches = [];
  const addPage = () => {
    list.append(...matches.slice(list.children.length, list.children.length + CARDS_PER_PAGE).map(card));
    more.hidden = list.children.length === matches.length;
    byId("count").textContent = `Showing ${list.children.length} of ${matches.length}`;
  };
  const show = (chosen) => {
    matches = chosen;
    list.replaceChildren();
    addPage();
  };
  const filter = () => {
    const words = search.value.trim().toLowerCase();
    const isNamed = data.tests.map((test) => test.toLowerCase().includes(words));
    const isFound = (it) =>
      `${it.file}:${it.place[0]}:${it.place[1]}: ${it.description}`.toLowerCase().includes(words) ||
      it.failed.some((test) => isNamed[test]) ||
      it.reached?.some((test) => isNamed[test]);
    const isChosen = (it) => [it.file, ""].includes(file.value) && [it.verdict, ""].includes(verdict.value);
    show(mutants.filter((it) => isChosen(it) && (words === "" || isFound(it))));
  };
  const showSurvivorsIn = (name) => {
    const hasSurvivors = mutants.some((it) => it.verdict === "survived" && [it.file, ""].includes(name));
    [file.value, verdict.value, search.value] = [name, hasSurvivors ? "survived" : "", ""];
    filter();
  };
  const follow = (hash) => {
    const mutant = mutants[hash.match(/^#mutant-(\d+)$/)?.[1]];
    if (mutant) {
      const name = `${mutant.file}:${mutant.place[0]}:${mutant.place[1]}: ${mutant.description}`;
      [file.value, verdict.value, search.value] = ["", "", name];
      show([mutant]);
    } else if (hash === "#survivors") showSurvivorsIn("");
    else return;
    byId("survivors").scrollIntoView();
  };
  for (const input of [file, verdict, search]) input.addEventListener("input", filter);
  more.addEventListener("click", addPage);
  document.addEventListener("click", ({ target }) => {
    // A link to where the page already is changes no hash.
    if (target.closest("a")?.hash === location.hash) follow(location.hash);
    const name = target.closest("[data-file]")?.dataset.file;
    if (name === undefined) return;
    showSurvivorsIn(name);
    byId("survivors").scrollIntoView();
  });
  addEventListener("hashchange", () => follow(location.hash));
  showSurvivorsIn("");
  follow(location.hash);
}

function setUpGrid() {
  const [choice, more] = ["grid-file", "grid-more"].map(byId);
  const groups = new Map();
  if (data.named.length > 0) groups.set("Named mutants", data.named.map(([name, failed]) => ({ name, failed })));
  for (const { index, file, place, description, verdict, failed } of mutants) {
    if (!(verdict in TONES)) continue;
    if (!groups.has(file)) groups.set(file, []);
    groups.get(file).push({ name: `${place[0]}: ${description}`, href: `#mutant-${index}`, failed });
  }
  for (const name of groups.keys()) choice.append(new Option(name, name));
  let rowsShown = GRID_ROWS_PER_PAGE;
  const draw = () => {
    const rows = groups.get(choice.value) ?? [];
    const tests = [...new Set(rows.flatMap((row) => row.failed))];
    tests.sort((a, b) => data.tests[a].localeCompare(data.tests[b]));
    const headings = tests.map((test) => make("th", { scope: "col", title: data.tests[test] }, make("span", {}, data.tests[test])));
    const line = ({ name, href, failed }) => {
      const className = failed.length === 1 ? "alone" : "hit";
      const mark = (test) => failed.includes(test) && make("i", { className, role: "img", title: data.tests[test] });
      const heading = make("th", { scope: "row", title: name }, href ? make("a", { href }, name) : name);
      return make("tr", {}, heading, tests.map((test) => make("td", {}, mark(test))));
    };
    const body = make("tbody", {}, rows.slice(0, rowsShown).map(line));
    byId("grid").replaceChildren(make("table", {}, make("thead", {}, make("tr", {}, make("td"), headings)), body));
    more.hidden = rowsShown >= rows.length;
  };
  choice.addEventListener("input", () => {
    rowsShown = GRID_ROWS_PER_PAGE;
    draw();
  });
  more.addEventListener("click", () => {
    rowsShown += GRID_ROWS_PER_PAGE;
    draw();
  });
  draw();
}

if (byId("list")) setUpList();
if (byId("grid")) setUpGrid();
