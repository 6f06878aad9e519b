"""Features joined into blocks, so that a query needs fewer grouping sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._model.arrays import Ints


@dataclass(frozen=True)
class Block:
    """Features that are counted as one. A row's code is a mixed-radix number with each feature's bin as a digit."""

    features: tuple[int, ...]  # their indexes
    sizes: tuple[int, ...]  # the number of bins of each

    @property
    def size(self) -> int:
        """The number of codes."""
        return math.prod(self.sizes)

    @property
    def strides(self) -> list[int]:
        """What each feature's bin is multiplied by in the code."""
        return [math.prod(self.sizes[i + 1 :]) for i in range(len(self.sizes))]

    def bins(self) -> Ints:
        """The bin that each code stands for, by code and feature."""
        return np.stack(np.unravel_index(np.arange(self.size), self.sizes), axis=1).astype(np.int64)


def blocks_of(sizes: Sequence[int], most_codes: int, most_features: int) -> list[Block]:
    """Pack features of these sizes into blocks. Each, from the largest down, joins the first that has room."""
    members: list[list[int]] = []
    for feature in sorted(range(len(sizes)), key=lambda i: -sizes[i]):
        for block in members:
            if len(block) < most_features and math.prod(sizes[i] for i in (*block, feature)) <= most_codes:
                block.append(feature)
                break
        else:
            members.append([feature])
    return [Block(tuple(block), tuple(sizes[i] for i in block)) for block in members]
