"""Progress bars on standard error, which stay hidden until the command line turns them on."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_display: ContextVar["Callable[[], Progress | None]"] = ContextVar("display", default=lambda: None)


def _on_a_terminal() -> "Progress | None":
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = [*Progress.get_default_columns()[:-1], TimeElapsedColumn()]
    display = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    return display if console.is_terminal else None


@contextmanager
def shown() -> Iterator[None]:
    """Show the bars of the enclosed work, if standard error is a terminal."""
    token = _display.set(cache(_on_a_terminal))
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def bar(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """A bar for the enclosed work. Call what it yields with each amount done."""
    display = _display.get()()
    if display is None:
        yield lambda amount: None
        return
    from rich.markup import escape

    task = display.add_task(escape(description), total=total)
    display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate with a bar."""
    if isinstance(items, Sized):
        total = len(items)
    stride = max(1, total // 200) if total else 1000
    with bar(description, total) as advance:
        for done, item in enumerate(items, 1):
            yield item
            if done % stride == 0:
                advance(stride)
