// A game on the server. The tab keeps all that is needed to open it again, after a reload or a long pause.

import { discard, job, post, upTo } from "./api.js";
import { tab } from "./store.js";

export class Table {
  constructor(game, signal) {
    Object.assign(this, { game, signal, state: null });
    signal.addEventListener("abort", () => this.close());
  }

  /** The open game stays if the new one is refused. */
  async open({ player, side, first_ply, resigned, taken, ...line }, signal) {
    const asked = { ...upTo({ game: this.game.name, moves: [], ...line }), player, side, first_ply, resigned };
    const state = await job("tables", asked, { signal, onlate: ({ id }) => discard(`tables/${id}`) });
    this.close();
    this.keep({ ...state, player, taken: taken ?? [] });
  }

  close() {
    if (this.state) discard(`tables/${this.state.id}`);
  }

  keep(changes) {
    this.state = { ...this.state, taken: [], analysis: null, ...changes };
    tab.set(["play", this.game.name], this.state);
  }

  /** `move`, `undo`, `resign`, or `advance` for the dice and the opponent. */
  async act(action, body, signal, onprogress) {
    const send = () =>
      (action === "advance" ? job : post)(`tables/${this.state.id}/${action}`, body, { signal, onprogress });
    const state = await send().catch(async (error) => {
      if (error.status !== 404) throw error;
      await this.open(this.state, signal);
      return send();
    });
    this.signal.throwIfAborted();
    if (state.id === this.state.id) this.keep(state);
    signal.throwIfAborted();
  }
}
