// The first page: a board for each game.

import { h, note, picture } from "./dom.js";
import { address } from "./store.js";
import { titled } from "./words.js";

function tile(game, underWay) {
  return h(
    "a",
    { class: "tile", href: address("play", game) },
    h("div", { class: "thumb", "aria-hidden": "true" }, picture(game.picture)),
    h("h2", null, titled(game.name), underWay && h("span", { class: "badge" }, "In play")),
    note(game.about),
  );
}

export function home({ games, in_play: inPlay }) {
  return h(
    "div",
    { class: "home" },
    h("h1", null, "Choose a game"),
    h("p", { class: "lead" }, "Play it, see why the program chose its move, or watch a new player learn from nothing."),
    h(
      "div",
      { class: "tiles" },
      games.map((game) => tile(game, inPlay.includes(game.name))),
    ),
    note("Your own game can stand here too: ", h("code", null, "plyforge serve my_game.py")),
  );
}
