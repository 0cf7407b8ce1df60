// The game in play. The server keeps its record, and this is the tab's view of it.

import { Refusal, discard, job, post, upTo } from "./api.js";
import { browser, tab } from "./store.js";

const GONE = 404;

export class Table {
  constructor(game, signal) {
    Object.assign(this, { game, signal, state: null });
    signal.addEventListener("abort", () => this.leave());
  }

  leave() {
    if (this.state) discard(`tables/${this.state.id}`);
  }

  async sit(path, asked, signal) {
    const onlate = ({ id }) => discard(`tables/${id}`);
    const state = await job(path, { ...asked, game: this.game.name, browser }, { signal, onlate });
    if (state) this.leave();
    this.state = state ?? this.state;
    return state;
  }

  /** Gives the game in play, if there is one. */
  join(signal) {
    return this.sit("in-play", {}, signal);
  }

  /** The game in play stays if the new one is refused. */
  open({ player, side, players, result, ratings, tags, comments, ...line }, signal) {
    const record = { ...upTo({ moves: [], ...line }), players, result, ratings, tags, comments };
    return this.sit("tables", { ...record, player, side, first_ply: 0 }, signal);
  }

  /** The steps of a move that is partly played. They are this tab's own. */
  get taken() {
    const part = tab.get("taken", this.game.name);
    return part && part.version === this.state?.version ? part.steps : [];
  }

  set taken(steps) {
    tab.set(["taken", this.game.name], { version: this.state.version, steps });
  }

  /** `move`, `undo`, `resign`, or `advance` for the dice and the opponent. */
  async act(action, body, signal, onprogress) {
    const send = () =>
      (action === "advance" ? job : post)(`tables/${this.state.id}/${action}`, body, { signal, onprogress });
    const state = await send().catch(async (error) => {
      if (error.status !== GONE) throw error;
      const { version } = this.state;
      const found = await this.join(signal);
      if (!found) await this.open(this.state, signal);
      else if (found.version !== version && action !== "advance") throw new Refusal("The game has changed.", 409);
      return send();
    });
    this.signal.throwIfAborted();
    if (state.id === this.state.id) this.state = state;
    signal.throwIfAborted();
  }
}
