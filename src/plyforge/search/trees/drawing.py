"""A tree's JSON as a picture: the root on the left, and a row for each leaf."""

from __future__ import annotations

import re
from html import escape
from typing import Any

ROW = 30
MARGIN = 16
HEADER = 92
LETTER = 6.7
GAP = 46
INK = "#1f2933"
FAINT = "#9aa5b1"
BEST = "#c2410c"
CUT = "#be123c"
SHAPES = {
    "max": ("M0-8L8 6H-8Z", "#2563eb"),
    "min": ("M0 8L8-6H-8Z", "#b45309"),
    "chance": ("M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0", "#0f766e"),
    "end": ("M-6-6H6V6H-6Z", "#52606d"),
}
SIGNS = {"lower": "≥", "upper": "≤"}
LEGEND = "▲ max · ▼ min · ● chance · ■ game over · orange: expected line · dashed: not searched"
KEY = "#: order of search · α, β: window · [ ]: bounds · gain: value of computation · +n: nodes not shown"
NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _safe(text: str) -> str:
    return escape(NOT_XML.sub("\ufffd", text))


def number(value: float | None, missing: str = "?") -> str:
    return missing if value is None else f"{value:.4g}"


def _captions(node: dict[str, Any]) -> tuple[str, str]:
    """What stands above the node's edge, and the small print below it."""
    main = [node["move"] or "root"]
    if "probability" in node:
        main.append(f"({node['probability']:.3g})")
    if (value := node.get("value", node.get("result"))) is not None:
        value = round(value, 9) + 0
        main.append(f"{SIGNS.get(node.get('bound', ''), '=')} {number(value)}")
    small = [f"#{node['order']}"] if "order" in node else []
    small += [f"{sign}{number(node[key])}" for key, sign in (("alpha", "α "), ("beta", "β ")) if key in node]
    if node.get("low") != node.get("high"):
        small.append(f"[{number(node.get('low'), '-∞')}, {number(node.get('high'), '∞')}]")
    small += [f"{key} {node[key]:.3g}" for key in ("gain", "penalty", "promise") if key in node]
    small += [f"{node[key]:,} {key}" for key in ("conspirators", "visits") if key in node]
    small += [f"{node['skipped']} cut off"] if node.get("skipped") else []
    small += [f"+{node['hidden']:,}"] if node.get("hidden") else []
    return " ".join(main), ", ".join(small)


def _rows(nodes: list[dict[str, Any]]) -> tuple[dict[int, float], int]:
    """Each node's row, midway between its outer children's; and how many rows there are."""
    children: dict[int, list[int]] = {node["id"]: [] for node in nodes}
    for node in nodes[1:]:
        children[node["parent"]].append(node["id"])
    rows: dict[int, float] = {}
    count = 0
    pending = [0]
    while pending:
        node_id = pending.pop()
        pending += reversed(children[node_id])
        if not children[node_id]:
            rows[node_id] = count
            count = count + 1
    for node in reversed(nodes):
        if below := children[node["id"]]:
            rows[node["id"]] = (rows[below[0]] + rows[below[-1]]) / 2
    return rows, count


def _text(x: float, y: float, words: str, size: int = 12, colour: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}">{_safe(words)}</text>' if words else ""


def _headings(tree: dict[str, Any]) -> tuple[str, str]:
    value = "" if tree["value"] is None else f", worth {number(tree['value'])}{' exactly' * tree['exact']}"
    shown = f"; {len(tree['nodes']):,} are shown" if tree["truncated"] else ""
    return (
        f"{tree['search']} plays {tree['move']}{value} to {tree['player']}",
        f"Stopped: {tree['reason']}. Depth {tree['depth']}, {tree['searched']:,} nodes{shown}.",
    )


def draw(tree: dict[str, Any]) -> str:
    nodes = tree["nodes"]
    captions = [_captions(node) for node in nodes]
    (rows, row_count) = _rows(nodes)
    widths = [0.0] * (1 + max(node["ply"] for node in nodes))
    for node, (main, small) in zip(nodes, captions, strict=True):
        widths[node["ply"]] = max(widths[node["ply"]], LETTER * max(1.1 * len(main), 0.84 * len(small)) + GAP)
    edges = [MARGIN + sum(widths[:ply]) for ply in range(len(widths) + 1)]  # a column's left; its marks end it

    parts = []
    for node in sorted(nodes, key=lambda node: "best" in node):  # the expected line lies on top
        left = edges[node["ply"]]
        right = edges[node["ply"] + 1] - 10
        y = HEADER + ROW * (rows[node["id"]] + 0.5)
        searched = node["state"] not in ("unseen", "pruned")
        if node["parent"] is not None:
            start = HEADER + ROW * (rows[node["parent"]] + 0.5)
            style = f'stroke="{BEST}" stroke-width="2"' if "best" in node else f'stroke="{FAINT}"'
            style += "" if searched else ' stroke-dasharray="3 3"'
            parts.append(f'<path d="M{left - 4:.0f} {start:.0f}h12V{y:.0f}H{right - 5:.0f}" fill="none" {style}/>')
        shape, colour = SHAPES[node["kind"]]
        paint = f'fill="{colour}"' if searched else f'fill="white" stroke="{FAINT}"'
        parts.append(f'<path d="{shape}" transform="translate({right:.0f} {y:.0f})" {paint}/>')
        main, small = captions[node["id"]]
        parts.append(_text(left + 14, y - 4, main, 12, INK if searched else FAINT))
        parts.append(_text(left + 14, y + 11, small, 9, CUT if node.get("skipped") else "#52606d"))

    title, subtitle = _headings(tree)
    width = max(edges[-1], LETTER * max(1.4 * len(title), 1.1 * len(subtitle), 0.92 * len(KEY))) + 2 * MARGIN
    height = HEADER + ROW * row_count + MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
            f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" role="img">',
            f'<title>{_safe(title)}</title><rect width="100%" height="100%" fill="white"/>',
            _text(MARGIN, 24, title, 15),
            _text(MARGIN, 44, subtitle),
            _text(MARGIN, 63, LEGEND, 10, "#52606d"),
            _text(MARGIN, 77, KEY, 10, "#52606d"),
            *filter(None, parts),
            "</svg>",
        ]
    )
