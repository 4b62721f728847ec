// Makes the matrices answer to the pointer and the keyboard, and the films step.
"use strict";

for (const matrix of document.querySelectorAll(".matrix")) {
  const readout = matrix.querySelector(".readout");
  const rows = [...matrix.querySelectorAll("[role=row]")]
    .map((row) => [...row.querySelectorAll("[role=gridcell]")])
    .filter((cells) => cells.length > 0);
  if (rows.length === 0) continue;
  // One cell is the matrix's only tab stop, so that Tab does not walk through hundreds.
  let stop = rows[0][0];
  for (const cell of rows.flat()) cell.tabIndex = cell === stop ? 0 : -1;

  const read = ({ target }) => {
    const cell = target.closest("[role=gridcell]");
    if (!cell) return;
    const row = cell.closest("[role=row]").querySelector("b").textContent;
    readout.textContent = `${row}, ${cell.getAttribute("aria-label")}`;
    readout.classList.add("read");
  };
  matrix.addEventListener("pointerover", read);
  matrix.addEventListener("focusin", (event) => {
    if (!event.target.matches("[role=gridcell]")) return;
    stop.tabIndex = -1;
    stop = event.target;
    stop.tabIndex = 0;
    read(event);
  });
  matrix.addEventListener("keydown", (event) => {
    const row = rows.findIndex((cells) => cells.includes(event.target));
    if (row < 0) return;
    const cells = rows[row];
    const column = cells.indexOf(event.target);
    const distance = (cell) => Math.abs(cell.offsetLeft - event.target.offsetLeft);
    const nearest = (others) => others?.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const move = {
      ArrowLeft: () => cells[column - 1],
      ArrowRight: () => cells[column + 1],
      ArrowUp: () => nearest(rows[row - 1]),
      ArrowDown: () => nearest(rows[row + 1]),
      Home: () => cells[0],
      End: () => cells.at(-1),
    }[event.key];
    if (!move) return;
    event.preventDefault();
    move()?.focus();
  });
}

for (const film of document.querySelectorAll(".film")) {
  const STEP_MILLISECONDS = 220;
  const frames = [...film.querySelectorAll("pre")];
  const slider = film.querySelector("input");
  const play = film.querySelector(".play");
  const skipped = Number(film.dataset.skipped);
  const last = frames.length - 1;
  let shown = 0;
  let timer = null;

  const show = (index) => {
    frames[shown].hidden = true;
    shown = Math.max(0, Math.min(last, index));
    frames[shown].hidden = false;
    slider.value = shown;
    const caption = `${skipped + shown} of ${skipped + last}: ${frames[shown].dataset.step}`;
    film.querySelector("figcaption").textContent = caption;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const goTo = (index) => {
    pause();
    show(index);
  };
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  film.querySelector(".back").addEventListener("click", () => goTo(shown - 1));
  film.querySelector(".on").addEventListener("click", () => goTo(shown + 1));
  play.addEventListener("click", () => {
    if (timer !== null) return pause();
    if (shown === last) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => (shown < last ? show(shown + 1) : pause()), STEP_MILLISECONDS);
  });
  if (frames.length > 0) show(0);
}
