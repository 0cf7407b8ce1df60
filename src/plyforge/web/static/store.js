// What outlives a reload: each tab has its own analyses, and all share the person's preferences and games.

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

/** The name under which the server keeps this browser's games in play. */
export const browser = preferences.get("browser") ?? crypto.randomUUID().replaceAll("-", "");
preferences.set("browser", browser);

export const address = (view, game) => `#/${view}/${encodeURIComponent(game.name)}`;

/** Open another view on this state. */
export function handOver(view, game, state) {
  tab.set([view, game.name], state);
  location.hash = address(view, game);
}
