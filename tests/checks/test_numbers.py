import pyarrow as pa

from bitextlake.checks.numbers import numbers_differ

NUMBERS = [
    ("1,500.50", "1.500,50", False),
    ("on 7 May", "fis-7 ta' Mejju", False),
    ("7 days", "9 Tage", True),
    ("50 euros", "500 Euro", True),
    ("0.5 mg", "5 mg", True),
    ("1.5 mg", "15 mg", True),
    ("2.5 kg", "5,2 kg", True),
    ("5 euros", "5000 Euro", True),
    ("1,50,000", "150.000", False),
    ("1 500 000", "1500000", False),
    ("2.5 million", "2.500.000", False),
    ("3 million", "300万", False),
    ("in 2019", "در ۲۰۱۹", False),
    ("in 2019", "२०१८ में", True),
    ("at 7:30 pm", "um 19.30 Uhr", False),
    ("05/07/2020", "7. 5. 2020", False),
    ("seven days in 2020", "7 Tage im Jahr 2020", False),
]


def test_numbers():
    sources, targets, expected = zip(*NUMBERS, strict=True)
    assert numbers_differ(pa.array(sources), pa.array(targets), ["en", "de"]).tolist() == list(expected)
