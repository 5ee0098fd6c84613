"""The options of every job that runs a neural model."""

from typing import Annotated, Literal

from pydantic import Field

from bitextlake.frame.options import Metavar, Options

DEFAULT_ENCODER = "sentence-transformers/LaBSE"


class ModelOptions(Options):
    model: Annotated[str, Metavar("NAME")] | None = Field(
        None, description=f"For labse: a sentence encoder's hub name or folder. By default, {DEFAULT_ENCODER}."
    )
    device: Literal["auto", "cpu", "gpu"] = Field(
        "auto", description="auto takes a GPU if Spark assigns them to tasks."
    )
    precision: Literal["auto", "int8", "float16", "float32"] = Field(
        "auto", description="auto is int8 on a CPU, and float16 on a GPU."
    )

    def check_model(self) -> None:
        from bitextlake.models.conversion import check_available

        check_available(self.model or DEFAULT_ENCODER)
