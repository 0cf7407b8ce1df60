// What the Analyse view says of a position and of a game.

import { bar, h, note, swatch } from "./dom.js";
import { count, percent, signed } from "./words.js";

const WORST = 3;
const MOST_TERMS = 40;

function worth({ value, exact, plies_to_result: plies }) {
  if (value === null) return "?";
  if (plies) return `${value > 0 ? "wins" : "loses"} in ${plies}`;
  return exact && !value ? "draw" : signed(value);
}

function cubeWords({ no_double: noDouble, take, drop, action }) {
  return `No double ${signed(noDouble)}; double, take ${signed(take)}; double, drop ${signed(drop)}. Best: ${action}.`;
}

export function linesPanel(game, { lines, depth, nodes, turn, cube, priors }, onmove) {
  const row = (line) =>
    h(
      "button",
      { class: "line", onclick: () => onmove(line.moves[0]) },
      h("b", null, worth(line)),
      h("span", { class: "soft" }, line.chance === null ? "" : percent(line.chance)),
      h(
        "span",
        { class: "pv" },
        h("strong", null, line.labels[0]),
        line.labels.slice(1, 12).map((move) => h("span", null, move)),
      ),
    );
  return [
    lines.map(row),
    cube && h("p", { class: "cube" }, cubeWords(cube)),
    priors?.length > 0 &&
      note("The numbers on the board are the model’s priors: how it rates moves before any search."),
    note(`For ${game.sides[turn]}, to move. ${depth ? `Depth ${depth}, ` : ""}${count(nodes)} nodes.`),
  ];
}

export function termsPanel(game, { terms: { values, weighted }, turn }) {
  const shown = (weighted ? [...values].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])) : values).slice(0, MOST_TERMS);
  const most = Math.max(...shown.map(([, value]) => Math.abs(value)));
  const row = ([name, value]) => [
    h("span", { title: name }, name.replaceAll("_", " ")),
    bar(0.5, 0.5 + value / most / 2, weighted ? (value > 0 ? "good" : "bad") : "plain"),
    h("span", { class: "figure" }, signed(value)),
  ];
  const total = values.reduce((sum, [, value]) => sum + value, 0);
  const side = game.sides[turn];
  const words = weighted
    ? `Each term’s share of ${signed(total)}, for ${side}.`
    : `What the game’s terms measure for ${side}, without weights. A run of a polynomial shows what each is worth.`;
  return shown.length ? [h("div", { class: "terms" }, shown.map(row)), note(words)] : note("Every term is zero here.");
}

export function bookPanel(moves, onmove) {
  if (!moves.length) return note("The book has no move here.");
  const hasValues = moves.some(({ value }) => value !== null);
  const hasBonuses = moves.some(({ learn }) => learn);
  const row = ({ move, label, share, games, score, value, learn, banned, reasons }) => [
    h(
      "tr",
      { class: banned && "banned" },
      h("td", null, h("button", { class: "move", onclick: () => onmove(move) }, label)),
      [
        banned ? "banned" : percent(share),
        count(games),
        score === null ? "–" : percent(score),
        hasValues && (value === null ? "–" : percent(value)),
        hasBonuses && signed(learn),
      ].map((cell) => cell && h("td", null, cell)),
    ),
    reasons.length > 0 && h("tr", null, h("td", { colspan: 6, class: "note" }, reasons[0])),
  ];
  const heads = ["Move", "Chosen", "Games", "Score", hasValues && "Value", hasBonuses && "Bonus"];
  const table = h(
    "table",
    null,
    h(
      "tr",
      null,
      heads.filter(Boolean).map((name) => h("th", null, name)),
    ),
    moves.map(row),
  );
  return [table, note("Chosen is how often the book picks a move, and Score is how its games went for the mover.")];
}

export function worstPanel(game, line, findings, isReviewed, onpick) {
  const worst = findings
    .filter(({ lost }) => lost >= 0.01)
    .sort((a, b) => b.lost - a.lost)
    .slice(0, WORST);
  const row = ({ ply, lost, label, mark }) =>
    h(
      "button",
      { class: "slip", onclick: () => onpick(ply) },
      swatch(game.colours[line.turns[ply]]),
      h(
        "span",
        null,
        h("strong", null, line.labels[ply]),
        h("b", { "data-mark": mark }, mark),
        ` gave away ${percent(lost)}. Better: ${label}`,
      ),
    );
  return worst.length
    ? worst.map(row)
    : note(isReviewed ? "No move gave much away." : "These moves are not reviewed yet.");
}
