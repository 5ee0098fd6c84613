from bitextlake.base.display import table


def test_columns_line_up_on_a_terminal():
    assert table(["name", "n"], [["小.v1", 12345], ["a\tlong name", None], ["", 0.25]]).split("\n") == [
        "name               n",
        "------------  ------",
        "小.v1         12,345",
        "a\\tlong name       -",
        "                 0.2",
    ]


def test_a_table_may_lack_headers_or_rows():
    assert table([], [["line", "a"], ["verdict", "kept"]]) == "line     a\nverdict  kept"
    assert table(["a", "b"], []) == "a    b\n---  ---"
