"""What `solve` asks of a method of solving."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from typing import ClassVar

from plyforge.evaluation.model import Model, Tensors
from plyforge.game.position import Position
from plyforge.jit.limits import Control, Limits
from plyforge.solving.solved import Solved


@dataclasses.dataclass(frozen=True)
class Problem:
    position: Position
    all_moves: bool
    most_bytes: float
    model: Model  # which may help to find a proof


@dataclasses.dataclass(frozen=True)
class Answer:
    """Values are for the side to move, or at a chance node for player 0."""

    value: float
    code: int | None = None
    plies: int | None = None
    values: dict[int, float] = dataclasses.field(default_factory=dict)  # by move, if they were asked for
    exact: bool = True


class Method(ABC):
    """It works until it has an answer, gives up, or is stopped. After a stop it can go on, also from its `state`."""

    name: ClassVar[str]  # which files store
    serves_any_root: ClassVar[bool] = False  # whether its work for one position also counts for another
    title: str

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.rules = problem.position.rules
        self.limits = Limits(self.rules.program)
        self.answer: Answer | None = None
        self.has_given_up = False
        self.is_out_of_room = False  # if that is why

    @abstractmethod
    def work(self, seconds: float, control: Control) -> None: ...

    @property
    @abstractmethod
    def positions(self) -> int:
        """How many it has listed or searched. Another thread may ask while it works."""

    @abstractmethod
    def state(self) -> tuple[Solved, Tensors]:
        """What it has proven, and what else it needs to go on."""

    @abstractmethod
    def restore(self, solved: Solved, tensors: Tensors) -> None: ...

    def guess(self) -> Answer | None:
        """Its own best answer so far, if it has one."""
        return None

    def bounds(self) -> tuple[float, float]:
        """What it has proven so far of the value for the side to move."""
        return -self.rules.result_bound, self.rules.result_bound
