// Numbers and outcomes as people read them.

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (whole) => whole.toLocaleString("en");
export const number = (value) => `${+value.toPrecision(Math.abs(value) < 1000 ? 3 : 6)}`.replace("-", "−");
export const signed = (value) => (value > 0 ? "+" : "") + number(+value.toFixed(3));
export const titled = (name) => name[0].toUpperCase() + name.slice(1).replace(/([a-z])([A-Z])/g, "$1 $2");
export const duration = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${+(seconds / 60).toFixed(1)} min`);
export const margin = (result) => (Math.abs(result) === 1 ? "" : ` by ${number(Math.abs(result))}`);
export const outcome = (game, result) =>
  result ? `${game.players[result > 0 ? 0 : 1]} wins${margin(result)}` : "Drawn";
