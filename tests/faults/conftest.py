from tests.engine.storage.fixtures import (
    azure,  # noqa: F401
    bucket,  # noqa: F401
    folder,  # noqa: F401
    hdfs,  # noqa: F401
    lead_to,  # noqa: F401
)
