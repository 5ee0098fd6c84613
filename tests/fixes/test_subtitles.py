import pytest

from tests.fixing import fixed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{\an8}我们得在天黑前离开。", "我们得在天黑前离开。"),
        (r"我们得在\N天黑前离开。", "我们得在天黑前离开。"),
        (r"{\fn微软雅黑\fs14\3c&H2F2F2F&}走吧\N{\r}Let's go", "走吧 Let's go"),
        (r"We have to leave\Nbefore dark.", "We have to leave before dark."),
        (r"We have to leave \Nbefore dark.", "We have to leave before dark."),
        (r"- Who?\N- Me.", "- Who? - Me."),
        (r"Plan B\h2 or I'm\Nout", "Plan B 2 or I'm out"),
        (r"\h\hMr.\hSmith ran 10\hkm", "Mr. Smith ran 10 km"),
        (r"It's {\i1}mine{\i}, not\nyours", "It's mine, not yours"),
        (r"{\pos(192,210.5)\fad(200,0)\t(0,500,\fscx120\1c&HFF&)}Sign", "Sign"),
        (r"{\fnTimes New Roman\b1}{\k25}La{\kf30}la", "Lala"),
        (r"{\p1}m 0 0 l 100 0 100 100{\p0}Exit", "Exit"),
        (r"{ \ an8 } Go .", "Go ."),
        (r"{\an8}Open C:\New\Nothing now", r"Open C:\New\Nothing now"),
        (r"{\an8}Welcome to\NNew York", "Welcome to New York"),
        ("{y:i}Who?|{y:i}Me.", "Who? Me."),
        ('{y:i}"Who?"', '"Who?"'),
        ("{C:$0000ff}{f:Arial}{s:20}{Y:b,u}Stop", "Stop"),
    ],
)
def test_codes_go(text, expected):
    assert fixed([text, expected], "en") == [expected, expected]


@pytest.mark.parametrize(
    "text",
    [
        r"Open C:\New",
        r"Open D:\Nina\holidays",
        r"See Documents\New folder",
        r"HKLM\Software\Nero",
        r"Log in as DOMAIN\Name",
        r"Open docs\Nice.txt",
        r"{\bf x} and {\it y}",
        r"{\alpha} in na{\i}ve gar{\c c}on",
        r"The letter \Nu is upright",
        r"For $n \in \N$ and $\N^2$",
        r"a\hline b",
        r"{\b1 bold} and {\fs20 small}",
        r"Could not open %s\nTry again\n",
        r"\N is not supported in a class",
        r"Write '\N' for null",
        r"\NNN byte with octal value NNN",
        r"See Program Files\NVIDIA Corporation",
        r"Open lib\NuGet",
        r"S\N: 12345",
        r"Choose Yes\No",
        r"It goes 100 km\h.",
        r"Match /^\N+$/",
        r"1,\N,foo",
        'print(f"{y:i}")',
        "plot({x: 1}, {y: u}) | more",
        "{y:b} is the value in binary",
        r"\N{DASH} is a dash",
        "{s:20} of {y:b} and {0} | {name}",
    ],
)
def test_paths_formulas_and_software_strings_stay(text):
    assert fixed([text], "en") == [text]
