// A game's rules, and the choice of its options.

import { job } from "./api.js";
import { dialog, field, h, note } from "./dom.js";
import { address, preferences } from "./store.js";
import { baseName, spoken } from "./words.js";

/** The rules stand open until the person has closed them. An indented paragraph keeps its lines, as a diagram must. */
export function rulesCard(game, isKnown) {
  const paragraphs = game.rules
    .split(/\n\s*\n/)
    .map((text) => (/^\s{2,}\S/m.test(text) ? h("pre", null, text) : h("p", null, text)));
  const key = ["rules", baseName(game.name)];
  const ontoggle = ({ target }) => preferences.set(key, target.open);
  return h(
    "details",
    { class: "card rules", open: preferences.get(...key) ?? !isKnown, ontoggle },
    h("summary", null, "Rules"),
    game.rules ? paragraphs : note("The game states none. A docstring in its file or class would show here."),
  );
}

function control({ value }) {
  if (typeof value === "boolean") return h("input", { type: "checkbox", checked: value });
  return h("input", { type: typeof value === "number" ? "number" : "text", step: "any", required: true, value });
}

export function chooseOptions(view, game) {
  const controls = Object.entries(game.options).map(([name, option]) => [name, control(option)]);
  const rows = controls.map(([name, input]) =>
    input.type === "checkbox" ? h("label", { class: "check" }, input, spoken(name)) : field(spoken(name), input),
  );
  const help = note("Each choice is a game of its own, with its own runs and its own game in play.");
  dialog("Options", [rows, help], "Use them", async () => {
    const values = controls.map(
      ([name, input]) => `${name}=${input.type === "checkbox" ? input.checked : input.value}`,
    );
    const variant = await job("game", { game: `${baseName(game.name)}:${values.join(",")}` });
    location.hash = address(view, variant);
  });
}
