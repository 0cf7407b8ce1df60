// What the menus call searches, methods, models and book rules. A name without an entry stands as it is.

const titles = (known) => (name) => [name, known[name] ? `${known[name]} (${name})` : name];

export const kindTitle = (name) => ({ best: [name, "Plyforge"], random: [name, "Random moves"] })[name] ?? search(name);

const search = titles({
  mcts: "Monte Carlo tree search",
  puct: "Tree search with a network",
  minimax: "Plain minimax",
  alphabeta: "Alpha-beta",
  pvs: "Principal variation search",
  expectiminimax: "Minimax with chance",
  star1: "Chance with cut-offs",
  star2: "Chance with probing",
  maxn: "Each for itself",
  paranoid: "All against one",
  expectimax: "Best on average",
  mgss: "Value of computation",
  mgss2: "Value of computation, by child",
  "mgss-sets": "Value of computation, by set",
  bstar: "Berliner’s B*",
  pbstar: "B* with probabilities",
  rivest: "Min/max approximation",
  conspiracy: "Conspiracy numbers",
});

export const methodTitle = titles({
  selfplay: "Self-play",
  samuel: "Samuel’s Alpha and Beta",
  rote: "Learning by rote",
  book: "Imitate games",
  td: "Temporal differences",
  tdleaf: "Differences of leaves",
  treestrap: "From the whole tree",
  "td-gammon": "Tesauro’s way",
  fit: "Fit to results",
});

export const modelTitle = titles({
  auto: "Chosen by a trial",
  network: "Flat network",
  local: "Network of the board",
  polynomial: "Weighted terms",
  material: "Piece values",
  patterns: "Pattern tables",
  signature: "Signature tables",
  tuples: "Tuples of cells",
});

export const ruleTitle = titles({
  buro: "Adds games, backs values up",
  romi: "Replays what has won",
  crafty: "Weighs its moves by search",
  mchess: "Drops bad lines, extends good",
  lower: "Lowers moves that lost",
});
