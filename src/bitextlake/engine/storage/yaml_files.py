"""Reads a user's YAML file, within limits on its size and nesting."""

import re
from typing import Any

import yaml

from bitextlake.base.errors import UserError
from bitextlake.engine.storage.locate import locate

MAX_BYTES = 2**20
MAX_DEPTH = 8
MAX_VALUES = 100_000


def read_yaml(name: str) -> Any:
    """A user's file, within the limits, with every scalar as text."""
    if (stat := locate(name).stat()) and stat.size > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES:,} bytes, which is the limit for YAML.")
    try:
        return yaml.load(locate(name).read_bytes(), TextLoader)
    except yaml.YAMLError as error:
        hint = " Inside { } or [ ], put quotes around a value with braces." if "but got '{'" in str(error) else ""
        problem = " ".join(line.strip() for line in str(error).split("\n") if not line.startswith("    "))
        raise UserError(f"{name} is not valid YAML: {re.sub(r'in .<[a-z ]+>., ', 'at ', problem)}{hint}") from None


class TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, for the job's model to convert: `no` is Norwegian, and `1.10` a name."""

    _depth = _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise yaml.YAMLError(f"it nests deeper than {MAX_DEPTH} levels.")
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        # Forgetting each value makes an alias count as often as it is used.
        self._values += 1
        if self._values > MAX_VALUES:
            raise yaml.YAMLError(f"it expands to more than {MAX_VALUES:,} values.")
        value = super().construct_object(node, deep=True)
        del self.constructed_objects[node]
        return value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError(f"the mapping at line {node.start_mark.line + 1} has a key twice.")
        return mapping
