// What the Play view says of the game as it stands.

import { count, outcome, percent, scores } from "./words.js";

export const YOU = "You";

/** The headline of a finished game, and why it ended. */
export function ending(game, { result, side, resigned, players, status, on_board: onBoard, lessons }) {
  const you = players[side] === YOU ? side : -1;
  const hasLost = !onBoard && outcome(game, result, you).startsWith("You lose");
  const cause = onBoard ? status : resigned || hasLost ? "" : "The game ended away from the board.";
  const headline = resigned || hasLost ? "You resigned" : outcome(game, result, you);
  return [headline, [cause, onBoard && scores(game, result), ...lessons].filter(Boolean).join(" ")];
}

/** The rolls since the last decision, each with whose it was. */
export function rolls(game, { turns, owners, labels, side }) {
  const first = turns.slice(0, -1).findLastIndex((turn) => turn !== "chance") + 1;
  const roll = (label, at) => {
    const owner = owners[first + at];
    if (game.sides.length === 1) return `Chance gives ${label}.`;
    return owner === side ? `You roll ${label}.` : `${game.sides[owner]} rolls ${label}.`;
  };
  return labels.slice(first).map(roll).slice(-3).join(" ");
}

export function remarkOn(game, { analysis, labels, owners }) {
  const { reason, depth, nodes, win_chance: chance } = analysis;
  const isDuel = game.sides.length === 2;
  const played = `${isDuel ? "It" : game.sides[owners.at(-2)]} played ${labels.at(-1)}`;
  if (reason.startsWith("book")) return `${played}, from its book.`;
  const effort = nodes > 1 ? ` after ${count(nodes)} nodes${depth ? `, depth ${depth}` : ""}` : "";
  return `${played}${effort}.${chance === null || !isDuel ? "" : ` It gives you ${percent(1 - chance)}.`}`;
}

export function howToMove({ moves, buttons, gestures }) {
  if (moves.length === 1 && buttons.length === 1) return `Your only move is ${buttons[0].label}.`;
  if (!gestures.length) return "Choose a move.";
  if (gestures.every(({ from }) => from)) return "Click or drag a piece.";
  return gestures.some(({ from }) => from) ? "Move a piece, or click a marked place." : "Click a marked place.";
}
