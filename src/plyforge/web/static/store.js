// What outlives a reload: each tab has its own games, and all share the person's preferences.

const PREFIX = "plyforge-1:"; // the number is the format's version

function kept(storage) {
  const spare = new Map(); // where a browser allows no storage
  return {
    get(...key) {
      try {
        return JSON.parse(spare.get(`${key}`) ?? storage().getItem(PREFIX + key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        storage().setItem(PREFIX + key, JSON.stringify(value));
      } catch {
        spare.set(`${key}`, JSON.stringify(value));
      }
    },
  };
}

export const tab = kept(() => sessionStorage);
export const preferences = kept(() => localStorage);

export const address = (view, game) => `#/${view}/${encodeURIComponent(game.name)}`;

/** Open another view on this state. */
export function handOver(view, game, state) {
  tab.set([view, game.name], state);
  location.hash = address(view, game);
}
