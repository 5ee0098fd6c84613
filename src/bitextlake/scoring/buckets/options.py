"""The options that set the edges of buckets."""

from typing import Self

from pydantic import Field, model_validator

from bitextlake.base.options import Options


class EdgeOptions(Options):
    step: float = Field(0.1, gt=0, allow_inf_nan=False, description="The width of an interval.")
    quantiles: int | None = Field(
        None, ge=2, le=200, description="Make this many intervals of equal size, in place of steps."
    )

    @model_validator(mode="after")
    def _are_set_once(self) -> Self:
        if self.quantiles and "step" in self.model_fields_set:
            raise ValueError("give either --step or --quantiles")
        return self
