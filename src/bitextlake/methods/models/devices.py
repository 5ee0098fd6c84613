"""Where a model runs: decided on the driver, and carried out by each task."""

import os
from dataclasses import dataclass

from bitextlake.base.errors import UserError
from bitextlake.engine.session import core_count, engine
from bitextlake.engine.task import Task, current_task
from bitextlake.methods.models.options import DeviceOptions

_TASK_GPUS = "spark.task.resource.gpu.amount"


@dataclass(frozen=True)
class Placement:
    """On one machine no engine assigns GPUs, so there the tasks share out its `local_gpus` themselves."""

    on_gpu: bool
    precision: str
    local_gpus: int = 0

    @classmethod
    def chosen(cls, options: DeviceOptions) -> "Placement":
        is_local = engine().is_local
        is_assigned = not is_local and float(engine().setting(_TASK_GPUS) or 0) > 0
        on_gpu = options.device == "gpu" or (options.device == "auto" and is_assigned)
        local_gpus = _visible_gpus() if on_gpu and is_local else 0
        if on_gpu and is_local and not local_gpus:
            raise UserError("--device gpu was asked for, but CUDA finds no GPU on this machine.")
        if on_gpu and not (is_assigned or local_gpus):
            raise UserError(
                "--device gpu was asked for, but Spark assigns no GPU to tasks. Set "
                "spark.executor.resource.gpu.amount, and the discovery script that your cluster needs."
            )
        precision = getattr(options, "precision", "auto")
        if precision == "float16" and not on_gpu:
            raise UserError("--precision float16 needs a GPU.")
        return cls(on_gpu, precision if precision != "auto" else "float16" if on_gpu else "int8", local_gpus)

    def tasks(self) -> int:
        return self.local_gpus or core_count()

    def gpus_of_task(self, lane: int | None = None, lanes: int | None = None) -> list[int]:
        """CUDA's numbers for the GPUs that this task must use. Local tasks that run side by side differ in `lane`."""
        task = current_task()
        if not self.on_gpu or not task:
            return []
        if self.local_gpus:
            first = task.number % self.local_gpus if lane is None else lane
            return list(range(first, self.local_gpus, lanes or self.local_gpus))
        if not task.gpus:
            raise UserError("The model is to run on a GPU, but Spark assigned none to this task.")
        gpus = list(map(_cuda_number, task.gpus))
        if max(gpus) >= _visible_gpus():
            raise UserError(
                f"Spark assigned GPU {max(gpus)} to a task, but CUDA finds {_visible_gpus()} on its machine."
            )
        return gpus

    def arguments(self) -> dict[str, str | int]:
        """For a CTranslate2 model that serves this task."""
        task, gpus = current_task() or Task(0), self.gpus_of_task()
        return {
            "device": "cuda" if gpus else "cpu",
            "device_index": gpus[0] if gpus else 0,
            "compute_type": self.precision,
            "intra_threads": task.cpus,
            "inter_threads": 1 if gpus else task.threads,
        }


def _cuda_number(address: str) -> int:
    """Where a scheduler hides the other GPUs, CUDA numbers those that are left from 0."""
    visible = [name.strip() for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")]
    if address not in visible and not address.isdecimal():
        raise UserError(f"Spark assigned the GPU {address}, which CUDA_VISIBLE_DEVICES does not list.")
    return visible.index(address) if address in visible else int(address)


def _visible_gpus() -> int:
    import ctranslate2  # noqa: PLC0415

    return int(ctranslate2.get_cuda_device_count())
