// The moves of a line, a column for each player.

import { classes, fill, h, note } from "./dom.js";

/** Runs of plies by one player. Dice go with the move that they decide, or with the move that threw them. */
function turnsOf(game, { moves, turns }) {
  const runs = [];
  for (let ply = 0; ply < moves.length; ply++) {
    const previous = runs.at(-1)?.side;
    const next = turns.slice(ply).find((turn) => turn !== "chance");
    const side = (turns[ply] === "chance" && !game.rolls_first ? previous : next) ?? previous ?? 0;
    if (side !== previous) runs.push({ side, plies: [] });
    runs.at(-1).plies.push(ply);
  }
  return runs;
}

export function moveList(game, onpick) {
  const element = h("div", {
    class: classes({ moves: true, rolls: game.rolls_first }),
    role: "group",
    "aria-label": "Moves",
    tabindex: 0,
  });

  /** `current` is how many plies are on the board, and `marks` has a sign for some of them. */
  function show(line, current = line.moves.length, marks = {}) {
    const entry = (ply) => {
      const kind = classes({ move: true, luck: line.turns[ply] === "chance", current: ply + 1 === current });
      const content = [line.moves[ply], marks[ply] && h("b", { "data-mark": marks[ply] }, marks[ply])];
      return onpick
        ? h("button", { class: kind, tabindex: -1, onclick: () => onpick(ply + 1) }, content)
        : h("span", { class: kind }, content);
    };
    const cells = turnsOf(game, line).map(({ side, plies }) => [side, h("div", null, plies.map(entry))]);
    if (cells[0]?.[0] === 1) cells.unshift([0, h("div", null, h("span", { class: "move" }, "…"))]);
    const rows = cells.map(([, cell], at) => [at % 2 === 0 && h("div", { class: "count" }, at / 2 + 1), cell]);
    fill(element, rows.length ? rows : note("No moves yet."));
    const shown = element.querySelector(".current");
    element.scrollTop = shown ? shown.offsetTop - element.clientHeight / 2 : 0;
  }

  return { element, show };
}

/** A box to type a move in, for the keyboard and for games that the board cannot take. */
export function moveInput(onmove) {
  const list = h("datalist", { id: "legal-moves" });
  const input = h("input", { list: list.id, "aria-label": "Type a move", autocomplete: "off", autocapitalize: "off" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (text) await onmove(text);
    input.value = "";
  };
  function offer(moves) {
    fill(
      list,
      moves.slice(0, 500).map((move) => h("option", { value: move })),
    );
    input.placeholder = moves.length ? `Type a move, such as ${moves[0]}` : "Type a move";
  }
  return { element: h("form", { class: "typed-move", onsubmit }, input, list), offer, focus: () => input.focus() };
}
