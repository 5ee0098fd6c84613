import pyarrow as pa
import pytest

from bitextlake.checks.personal_data import has_personal_data, kind_in
from tests.checking import reasons

FOUND = {
    "mail": [
        "Write to anna.b+news@mail.firma.de.",
        "请联系wang@firma.cn获取资料",
        "info [at] firma [dot] de",
        "E-mail: info @ firma.de",
        "почта: иван@фирма.рф",
    ],
    "phone": [
        "Call +44 20 7946 0958 today.",
        "+49 (0)30 901820",
        "Reach us on 0049 30 901820.",
        "It is (212) 555-0123.",
        "Appelez le 01 99 00 12 34.",
        "Rezeption: 030/1234567",
        "Tel.: 519 322 000",
        "电话：１３８００１３８０００",
        "تلفن: ۰۲۱۸۸۰۰۰۰۰۰",
        "Звоните 8 (495) 000-12-34",
        "Office 020 7946 0958 / 020 7946 0959",
    ],
    "iban": ["DE89 3704 0044 0532 0130 00 BIC COBADEFF", "to GB82WEST12345698765432.", "no93 8601 1117 947"],
    "card": ["Card 4111 1111 1111 1111, please", "5555-5555-5555-4444", "(378282246310005)"],
    None: [
        "On 01.02.2019 or 2019-02-01, from 08.00-16.00",
        "Phone on 01.02.2019",
        "The telephone, 1876-1900",
        "It costs 1 250 000 000 euros, or €12.345.678,90.",
        "A rise of +33 100 000 000",
        "ISBN 0-306-40615-2 and ISBN 978-3-16-148410-0",
        "Regulation (EC) No 1907/2006, Directive 2004/38/EC and case 06992/2006",
        "Tariff heading 0207 26 60",
        "Scores of 6-3 4-6 6-3 7-6 (7-5)",
        "The hotel 12345678",
        "The server 192.168.100.200 at 48.2081743, 016.3738189",
        "DE89 3704 0044 0532 0130 01",
        "4111 1111 1111 1112",
        "Follow @firma.de, or meet us @ firma.de",
        "user@example.com, logo@2x.png and git@host.org:team/code",
    ],
}


@pytest.mark.parametrize("kind", FOUND)
def test_what_is_personal(kind):
    texts = FOUND[kind]
    assert {text: kind_in(text) for text in texts} == dict.fromkeys(texts, kind)
    assert has_personal_data(pa.array(texts)).tolist() == [kind is not None] * len(texts)


def test_the_rule_is_off_until_enabled_and_reads_either_side():
    plain, personal = "Please write to our office today.", "Bitte schreiben Sie an info@firma.de."
    assert "personal_data" not in reasons(plain, personal)
    assert "personal_data" in reasons(plain, personal, enable=["personal_data"])
    assert "personal_data" in reasons(personal, plain, enable=["personal_data"])
