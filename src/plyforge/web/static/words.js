// Numbers and outcomes as people read them.

const minus = (value) => `${value}`.replace("-", "−");

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (whole) => whole.toLocaleString("en");
export const number = (value) => minus(+value.toFixed(3));
export const signed = (value) => (+value.toFixed(3) > 0 ? "+" : "") + number(value);
export const baseName = (game) => game.split(":")[0];
export const spoken = (name) => titled(name.replaceAll("_", " "));
export const titled = (name) => name[0].toUpperCase() + name.slice(1).replace(/([a-z])([A-Z])/g, "$1 $2");
export const duration = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${+(seconds / 60).toFixed(1)} min`);

const margin = (result) => (Math.abs(result) === 1 ? "" : ` by ${number(Math.abs(result))}`);

/** The sides in first place. */
function firsts(result) {
  const numbers = Array.isArray(result) ? result : [result, -result];
  return [...numbers.keys()].filter((side) => numbers[side] === Math.max(...numbers));
}

/** `you` is the side of the person, if one played. */
export function outcome(game, result, you = -1) {
  if (game.sides.length === 1) return `The score is ${count(result)}`;
  const winners = firsts(result);
  const by = Array.isArray(result) ? "" : margin(result);
  if (winners.length === game.sides.length) return you < 0 ? "Drawn" : "It’s a draw";
  if (winners.includes(you)) return winners.length > 1 ? "You share first place" : `You win${by}`;
  if (you >= 0) return `You lose${by}`;
  return `${winners.map((side) => game.sides[side]).join(" and ")} ${winners.length > 1 ? "share first place" : `wins${by}`}`;
}

export const scores = (game, result) =>
  Array.isArray(result) ? `${result.map((score, side) => `${game.sides[side]}: ${number(score)}`).join(", ")}.` : "";
