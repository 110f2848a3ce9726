"""How fast a provider may be called, and how much a command may spend."""

from asyncio import Event, Semaphore, sleep
from collections.abc import Callable
from time import monotonic

from tamperlab.models.spending import Spending


class Lane:
    """Calls in flight, calls a minute, and the pause that a provider asked for."""

    def __init__(self, concurrency: int, per_minute: float | None = None) -> None:
        self.slots = Semaphore(concurrency)
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next = 0.0

    def pause(self, seconds: float) -> None:
        self._next = max(self._next, monotonic() + seconds)

    def delay(self) -> float:
        return self._next - monotonic()

    def start(self) -> None:
        self.pause(self._gap)


async def take_turn(lanes: list[Lane]) -> None:
    while (delay := max(lane.delay() for lane in lanes)) > 0:
        await sleep(delay)
    for lane in lanes:
        lane.start()


class Budget:
    """`--max-cost`. Each call sets aside the most that it can cost, so calls in flight cannot overshoot."""

    def __init__(self, cap: float | None, spending: Spending) -> None:
        self.cap = cap
        self.committed = 0.0
        """Set aside for the rest of the command: pending batches, and calls whose usage is not known."""
        self._spending = spending
        self._held: list[float] = []
        self._freed = Event()

    def fits(self, amount: float) -> bool:
        if self.cap is None or not amount:
            return True
        return self._spending.cost + self.committed + sum(self._held) + amount <= self.cap

    async def reserve(self, most: Callable[[], float]) -> float | None:
        """Wait until `most()` fits, and give the amount. None if it does not even with nothing in flight."""
        if self.cap is None:
            return 0.0
        while not self.fits(amount := most()):
            if not self._held:
                return None
            self._freed.clear()
            await self._freed.wait()
        if amount:
            self._held.append(amount)
        return amount

    def release(self, amount: float) -> None:
        if amount:
            self._held.remove(amount)
            self._freed.set()
