"""The rule on mail addresses, phone numbers and account numbers."""

import pyarrow as pa

from bitextlake.checks.personal_data import has_personal_data
from bitextlake.checks.rule import TextRule
from bitextlake.text.buffers import Array


class PersonalData(TextRule):
    name, place, is_default = "personal_data", 120, False
    meaning = "A side holds a mail address, a phone number or an account number."

    def finds(self, texts: pa.Array) -> Array:
        return has_personal_data(texts)
