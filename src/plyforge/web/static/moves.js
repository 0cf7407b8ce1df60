// The moves of a line, with a column for each of two players.

import { classes, fill, h, note, once, swatch } from "./dom.js";

/** Runs of plies by one player, dice included. Alone, each decision begins a run. */
function runsOf(game, { moves, turns, owners }) {
  const runs = [];
  for (let ply = 0; ply < moves.length; ply++) {
    const side = owners[ply];
    if (side !== runs.at(-1)?.side || (game.sides.length === 1 && turns[ply] !== "chance"))
      runs.push({ side, plies: [] });
    runs.at(-1).plies.push(ply);
  }
  return runs;
}

export function moveList(game, onpick) {
  const isDuel = game.sides.length === 2;
  const element = h("div", {
    class: classes({ moves: true, rolls: game.built_in && game.rolls_first, single: !isDuel }),
    role: "group",
    "aria-label": "Moves",
    tabindex: 0,
  });

  /** `current` is how many plies are on the board, and `marks` has a sign for some of them. */
  function show(line, current = line.moves.length, marks = {}) {
    const entry = (ply) => {
      const kind = classes({ move: true, luck: line.turns[ply] === "chance", current: ply + 1 === current });
      const content = [line.labels[ply], marks[ply] && h("b", { "data-mark": marks[ply] }, marks[ply])];
      return onpick
        ? h("button", { class: kind, tabindex: -1, onclick: () => onpick(ply + 1) }, content)
        : h("span", { class: kind }, content);
    };
    const counter = (value) => h("div", { class: "count" }, value);
    const runs = runsOf(game, line);
    const cells = runs.map(({ plies }) => h("div", null, plies.map(entry)));
    if (isDuel && runs[0]?.side === 1) cells.unshift(h("div", null, h("span", { class: "gap" }, "…")));
    const heading = (at) => {
      if (isDuel) return at % 2 === 0 && counter(line.first_number + at / 2);
      return counter(game.sides.length > 2 ? swatch(game.colours[runs[at].side] ?? "#888") : at + 1);
    };
    fill(element, cells.length ? cells.map((cell, at) => [heading(at), cell]) : note("No moves yet."));
    const shown = element.querySelector(".current");
    element.scrollTop = shown ? shown.offsetTop - element.clientHeight / 2 : 0;
  }

  return { element, show };
}

/** A box to type a move in, for the keyboard and for games that the board cannot take. */
export function moveInput(onmove) {
  const list = h("datalist", { id: "legal-moves" });
  const problem = h("p", { class: "problem", role: "alert" });
  const input = h("input", {
    list: list.id,
    "aria-label": "Type a move",
    autocomplete: "off",
    autocapitalize: "off",
    maxlength: 200,
    oninput: () => fill(problem),
  });
  const onsubmit = once(async () => {
    const text = input.value.trim();
    try {
      if (text) await onmove(text);
      input.value = "";
    } catch (error) {
      fill(
        problem,
        error.message.includes("is not a legal move") ? `“${text}” is not a legal move here.` : error.message,
      );
    }
  });
  function offer({ moves, example }) {
    fill(problem);
    fill(
      list,
      moves.slice(0, 500).map((move) => h("option", { value: move })),
    );
    input.placeholder = moves.length ? `Type a move, such as ${example ?? moves[0]}` : "Type a move";
  }
  const element = h("form", { class: "typed-move", onsubmit }, input, list, problem);
  return { element, offer, focus: () => input.focus() };
}
