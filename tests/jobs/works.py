"""Stand-in jobs whose behaviour a test chooses by the task's name. Workers import this."""

import os
import time
from pathlib import Path

from engine.core.errors import InputError

_kept = []


def work(task, progress):
    if "mark" in task.options:
        with Path(task.options["mark"]).open("a") as mark:
            mark.write(f"{os.getpid()}\n")
    match task.name:
        case "crash":
            os._exit(1)
        case "refuse":
            raise InputError("Column 'age' is empty.")
        case "deaf":
            progress(0.5, "Not listening")
            time.sleep(600)
        case "grow":
            _kept.append(b"x" * 400_000_000)
            time.sleep(1.1)  # loky weighs a worker at most once a second.
        case "slow":
            while not Path(task.options.get("until", "never")).exists():
                progress(0.25, "Working")
                time.sleep(0.02)
    return {"value": str(os.getpid()).encode()}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value


class Desk:
    """Submits tasks to a queue, and keeps how each one ended."""

    def __init__(self, queue):
        self.queue = queue
        self.endings = {}

    def submit(self, ticket, name="quick", owner="someone", key=None, **options):
        from engine.jobs.task import Task

        def ended(status, parts):
            self.endings[ticket] = (status, parts)

        task = Task("shared", name=name, options=options)
        self.queue.submit(ticket, key or ticket, owner, lambda: task, ended)

    def ending(self, ticket):
        until(lambda: ticket in self.endings and self.queue.status(ticket) is None)
        return self.endings[ticket]

    def until_step(self, ticket, message):
        until(lambda: self.queue.status(ticket).message == message)
        return self.queue.status(ticket)
