import zipfile

from bitextlake.base.discovery import defined_in

FILES = {
    "__init__": "",
    "__main__": "raise SystemExit",
    "kind": "import abc\nclass Kind(abc.ABC):\n  @abc.abstractmethod\n  def run(self): ...",
    "b": "from .kind import Kind\nclass Z(Kind): run = 1\nclass Y(Z): pass\nAlias = Y",
    "c": "from .b import *\nclass Abstract(Kind): pass\nclass _Base(Z): pass",
    "a": "from .kind import Kind\nclass X(Kind): run = 1",
}


def test_a_zipped_package_gives_each_concrete_class_once(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"zipped_kinds/{name}.py", text)
    monkeypatch.syspath_prepend(tmp_path / "code.zip")
    from zipped_kinds.kind import Kind

    assert [each.__name__ for each in defined_in("zipped_kinds", Kind)] == ["X", "Z", "Y"]
