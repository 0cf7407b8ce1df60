// A searched tree at one of its steps. A small one grows downwards, as in textbooks; a large one is an outline.

import { classes, s } from "./dom.js";
import { count, number } from "./words.js";

const SHAPES = {
  max: "M0-10L10 7H-10Z",
  min: "M0 10L10-7H-10Z",
  chance: "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0",
  end: "M-7-7H7V7H-7Z",
};
const SIGNS = { lower: "≥ ", upper: "≤ " };
const [LETTER, LEVEL, ROW] = [7, 92, 34];
const MOST_LEAVES = 36; // of a tree that grows downwards
const WIDE_ROOM = 840; // pixels for its leaves
const FEW_LEAVES = 9; // with more, only the top moves are named, and the tree takes the page's whole width

/** The nodes after so many steps, each with its `children`. */
export function nodesAt(tree, steps) {
  const nodes = tree.nodes.map(({ id, parent, ply, move, label, kind, probability, result }) => ({
    id,
    parent,
    ply,
    move,
    name: label ?? move,
    kind,
    probability,
    result,
    state: "unseen",
    children: [],
  }));
  for (const node of nodes.slice(1)) nodes[node.parent].children.push(node);
  for (const { changes } of tree.steps.slice(0, steps))
    for (const change of changes) Object.assign(nodes[change.id], change);
  return nodes;
}

export function pathTo(nodes, id) {
  return id ? [...pathTo(nodes, nodes[id].parent), nodes[id]] : [];
}

function valueOf(node) {
  const value = node.value ?? node.result;
  return value == null ? "" : (SIGNS[node.bound] ?? "") + number(value);
}

/** What the search thinks of a node, besides its value. */
function smallPrint(node) {
  const edge = (value, infinity) => (value == null ? infinity : number(value));
  return [
    node.state === "open" &&
      (node.alpha != null || node.beta != null) &&
      `α ${edge(node.alpha, "−∞")} β ${edge(node.beta, "∞")}`,
    node.low != node.high && `[${edge(node.low, "−∞")}, ${edge(node.high, "∞")}]`,
    ...["gain", "penalty", "promise"].map((key) => node[key] != null && `${key} ${+node[key].toPrecision(2)}`),
    ...["conspirators", "visits"].map((key) => node[key] != null && `${count(node[key])} ${key}`),
    node.skipped && `${node.skipped} cut off`,
  ].filter(Boolean);
}

/** Gives each node its place `along` the leaves, of which each takes `room(node)`. */
function spread(root, room) {
  const shown = [];
  let used = 0;
  (function place(node) {
    const [{ children }, start] = [node, used];
    shown.push(node);
    children.forEach(place);
    used = Math.max(used, start + room(node));
    node.along = children.length ? (children[0].along + children.at(-1).along) / 2 : (start + used) / 2;
  })(root);
  return [shown, used];
}

function downwards(nodes, leaves) {
  const isWide = leaves > FEW_LEAVES;
  const nameOf = (node) =>
    node.probability !== undefined ? number(node.probability) : isWide && node.ply > 2 ? "" : node.name;
  const letters = (node) =>
    Math.max(1.4 * (nameOf(node)?.length ?? 0), node.result == null ? 0 : 1.2 * number(node.result).length);
  const room = (node) => Math.max(isWide ? Math.max(WIDE_ROOM / leaves, 27) : 40, LETTER * letters(node) + 6);
  const [shown, used] = spread(nodes[0], room);
  for (const node of shown) Object.assign(node, { x: node.along + 28, y: 34 + LEVEL * node.ply });
  const edge = (from, to) => `M${from.x} ${from.y}L${to.x} ${to.y}`;
  const labels = (node) => {
    const [leaf, above] = [!node.children.length, nodes[node.parent]];
    const place = leaf ? { y: 25, "text-anchor": "middle" } : { x: 15, y: 0 };
    const name = nameOf(node);
    return [
      above &&
        s("text", { x: (above.x - node.x) * 0.3, y: 4 - LEVEL * 0.3, "text-anchor": "middle", class: "name" }, name),
      s("text", { ...place, class: "value" }, valueOf(node)),
      smallPrint(node).map((words, at) => s("text", { ...place, y: place.y + 13 * (at + 1), class: "small" }, words)),
    ];
  };
  return { shown, edge, labels, width: used + 84, height: Math.max(...shown.map(({ y }) => y)) + 50 };
}

function sideways(nodes, isOpen) {
  const listed = (node) => node.children.filter(({ state }) => state !== "unseen");
  const [shown, used] = [[nodes[0]], []]; // how far down each column is filled
  nodes[0].along = (ROW * Math.max(listed(nodes[0]).length, 1)) / 2;
  for (const node of shown) {
    const children = isOpen(node) ? listed(node) : [];
    const top = Math.max(used[node.ply] ?? 0, node.along - (ROW * children.length) / 2);
    children.forEach((child, at) => (child.along = top + ROW * (at + 0.5)));
    if (children.length) used[node.ply] = top + ROW * children.length;
    shown.push(...children);
  }
  const heading = (node) => [node.name ?? "", valueOf(node)];
  const widths = [];
  for (const node of shown) {
    const letters = Math.max(1.1 * heading(node).join(" ").length, 0.85 * smallPrint(node).join(", ").length);
    widths[node.ply] = Math.max(widths[node.ply] ?? 0, LETTER * letters + (node.ply > 1 ? 62 : 42));
  }
  const rights = widths.map((_, ply) => widths.slice(0, ply + 1).reduce((sum, width) => sum + width, -12));
  for (const node of shown) Object.assign(node, { x: rights[node.ply], y: node.along + 8 });
  const edge = (from, to) => `M${from.x} ${from.y}h${from.ply ? 38 : 18}V${to.y}H${to.x}`;
  const labels = (node) => {
    const [x, [name, value]] = [[22, 25, 45][Math.min(node.ply, 2)] - widths[node.ply], heading(node)];
    const folded = isOpen(node) ? 0 : listed(node).length;
    return [
      s("rect", { x, y: -ROW / 2, width: 30 - x, height: ROW, class: "reach" }),
      s("text", { x, y: -5 }, s("tspan", { class: "name" }, name && `${name} `), s("tspan", { class: "value" }, value)),
      s("text", { x, y: 12, class: "small" }, smallPrint(node).join(", ")),
      folded > 0 && s("text", { x: 14, y: 4, class: "more" }, `+${folded}`),
    ];
  };
  return { shown, edge, labels, width: rights.at(-1) + 44, height: Math.max(ROW, ...used.filter(Boolean)) + 16 };
}

/** `isOpen` says whether a node of a large tree shows its children, and `onpick` gets one that is clicked. */
export function drawTree(nodes, current, isOpen, onpick) {
  const leaves = nodes.filter(({ children }) => !children.length);
  const isSmall = leaves.length <= MOST_LEAVES && leaves.every(({ kind }) => kind === "end");
  const isWide = isSmall && leaves.length > FEW_LEAVES;
  const { shown, edge, labels, width, height } = isSmall ? downwards(nodes, leaves.length) : sideways(nodes, isOpen);
  const onPath = new Set(pathTo(nodes, current));
  const kind = (node) =>
    classes({ [node.state]: true, best: node.best, path: onPath.has(node), current: node.id === current });
  const edges = shown
    .slice(1)
    .sort((a, b) => Boolean(a.best || onPath.has(a)) - Boolean(b.best || onPath.has(b)))
    .map((node) => s("path", { d: edge(nodes[node.parent], node), class: `edge ${kind(node)}` }));
  const marks = shown.map((node) =>
    s(
      "g",
      {
        transform: `translate(${node.x} ${node.y})`,
        class: `node ${node.kind} ${kind(node)}`,
        onclick: () => onpick(node),
      },
      s("title", null, node.name),
      node.id === current && s("circle", { r: 16, class: "halo" }),
      s("path", { d: SHAPES[node.kind], class: "shape" }),
      node.state === "pruned" && s("path", { d: "M-5-5L5 5M5-5L-5 5", class: "cross" }),
      labels(node),
    ),
  );
  const svg = s("svg", { width, height, viewBox: `0 0 ${width} ${height}`, class: isWide && "wide" }, edges, marks);
  svg.style.minWidth = `${0.72 * width}px`;
  return svg;
}

export function legend() {
  const entry = (kind, words, state = "done") => {
    const cross = state === "pruned" && s("path", { d: "M-5-5L5 5M5-5L-5 5", class: "cross" });
    const mark = s("g", { class: `node ${kind} ${state}` }, s("path", { d: SHAPES[kind], class: "shape" }), cross);
    return [s("svg", { viewBox: "-12 -12 24 24", width: 16, height: 16 }, mark), words];
  };
  return [
    entry("max", "the mover chooses"),
    entry("min", "the opponent chooses"),
    entry("chance", "chance"),
    entry("end", "game over"),
    entry("end", "cut off", "pruned"),
  ];
}
