"""Retrain a shipped model by its recipe, and put it into the package. The same command resumes."""

import argparse
import shutil
import tomllib
from pathlib import Path

import plyforge as pf
from plyforge.cli.output import progress_bar
from plyforge.evaluation import SHIPPED

RECIPES = tomllib.loads(Path(__file__).with_name("shipped.toml").read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=RECIPES)
    parser.add_argument("--runs", type=Path, default=Path("runs/shipped"), help="where the run's folder goes")
    parser.add_argument("--workers", type=int, help="by default, all cores")
    arguments = parser.parse_args()
    game = arguments.game
    teacher = {}
    for generation, recipe in enumerate(RECIPES[game], 1):
        settings = recipe | teacher
        games = settings.pop("games")
        folder = arguments.runs / f"{game}-{generation}"
        with progress_bar(folder.name) as progress:
            run = pf.train(game, folder, games=games, settings=settings, workers=arguments.workers, progress=progress)
        print(run)
        teacher = {"teacher": str(run.model)}
    SHIPPED.mkdir(exist_ok=True)
    print(f"Wrote {shutil.copyfile(run.model, SHIPPED / f'{game}.safetensors')}")


if __name__ == "__main__":
    main()
