import subprocess
import sys

PROGRAM = """
import importlib, pkgutil, sys
for layer in ("base", "text", "engine", "checks", "methods.lid"):
    package = importlib.import_module(f"bitextlake.{layer}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_the_lower_layers_load_no_slow_package():
    loaded = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout.split()
    assert "bitextlake.text.grams" in loaded
    assert not {"pandas", "numba", "scipy", "pysail", "deltalake", "botocore"} & set(loaded)
