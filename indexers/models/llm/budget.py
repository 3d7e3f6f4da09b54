"""The day's calls and tokens, and the cap on them."""

import datetime

from msgspec import Struct

from indexers.models.llm.provider import UnavailableError
from indexers.store.records import Records


class Spend(Struct):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Budget:
    def __init__(self, records: Records, calls: int, tokens: int) -> None:
        self.records, self.calls, self.tokens = records, calls, tokens

    def today(self) -> Spend:
        with self.records.transaction() as sql:
            query = "SELECT calls, input, output FROM spend WHERE day = ?"
            return Spend(*sql.execute(query, (str(datetime.date.today()),)).fetchone() or ())

    def check(self, reserve: float = 0) -> None:
        """`reserve` is the share of the cap to leave for more pressing work."""
        spent = self.today()
        for name, used, cap in (
            ("calls", spent.calls, self.calls),
            ("tokens", spent.tokens, self.tokens),
        ):
            if used >= cap - int(cap * reserve):
                tomorrow = datetime.date.today() + datetime.timedelta(days=1)
                what = "is reached" if used >= cap else "is near, and the rest is for new notes"
                raise UnavailableError(
                    f"The daily cap of {cap:,} {name} {what}. Work goes on after midnight, "
                    f"or once you raise llm.daily_{name}.",
                    datetime.datetime.combine(tomorrow, datetime.time()).timestamp(),
                )

    def count_call(self, reserve: float) -> None:
        """Counts a call before it is made, so that no crash or other thread can pass the cap."""
        with self.records.transaction():
            self.check(reserve)
            self.add(Spend(calls=1))

    def add(self, spend: Spend) -> None:
        with self.records.transaction() as sql:
            sql.execute(
                """INSERT INTO spend VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET calls = calls + excluded.calls, input = input + excluded.input,
                output = output + excluded.output""",
                (str(datetime.date.today()), spend.calls, spend.input_tokens, spend.output_tokens),
            )


def keep_spend(present: Records, backup: Records) -> None:
    """For a restore: the daily cap would start again."""
    with present.transaction() as source, backup.transaction() as target:
        target.executemany(
            """INSERT INTO spend VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET calls = max(calls, excluded.calls), input = max(input, excluded.input),
            output = max(output, excluded.output)""",
            source.execute("SELECT day, calls, input, output FROM spend"),
        )
