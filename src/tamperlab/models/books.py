"""Opening the ledger for one command."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from tamperlab.errors import TamperlabError
from tamperlab.models.ledger import Ledger, home
from tamperlab.models.rescue import Rescue
from tamperlab.models.spending import Spending


@contextmanager
def open_books(spending: Spending | None = None) -> Iterator[tuple[Ledger, Rescue]]:
    """The open ledger. A storage error ends the command, once the calls in flight have come back."""
    try:
        ledger = Ledger(home())
    except (OSError, sqlite3.Error) as error:
        raise _unusable(error) from error
    with closing(ledger), closing(Rescue(ledger)) as rescue:
        try:
            rescue.take_in()
            yield ledger, rescue
        except sqlite3.Error as error:
            ledger.error = ledger.error or error
        except Exception:
            if not ledger.error:
                raise
        finally:
            rescue.try_again()
        if ledger.error:
            spent = f" This command spent ${spending.cost:.4f}." if spending and spending.cost else ""
            outcome = f" Nothing more was sent.{spent}{rescue.outcome()}" if spending else ""
            raise _unusable(ledger.error, outcome) from ledger.error


def _unusable(error: Exception, outcome: str = "") -> TamperlabError:
    return TamperlabError(
        f"The ledger in {home()} cannot be used: {error}. Check the disk, or restore a copy. Another "
        f"TAMPERLAB_HOME works too, but buys every reply again.{outcome}"
    )
