"""Has a Python process share the run's clock: its clocks and its waits follow when that clock jumps.

faultgate_work.py reports what the process is waiting for. Modules are patched as they are imported.
"""

import _thread
import os
import sys
import time
from itertools import count

STDLIB = os.path.dirname(os.__file__)
HERE = os.path.dirname(os.path.abspath(__file__))
# A wait that cannot be woken looks at the clock this often.
SLICE = 0.02

real_time, real_monotonic = time.time, time.monotonic
timer_ids = count(1)
# What each blocked thread is waiting for, by thread id.
waits = {}
# The timers of asyncio's loops, by their id: the handle, the delay, the site, and whether the timer is passive.
loop_timers = {}


class State:
    skipped_ms = 0
    # This changes whenever the process does something. An event loop reads the clock on every round.
    activity = 0


def now():
    return real_time() + State.skipped_ms / 1000


def monotonic():
    return real_monotonic() + State.skipped_ms / 1000


def call_site(is_sleep=True):
    """Gives the place that asked for a wait, outside the standard library."""
    frame = sys._getframe(1)
    while frame is not None:
        path = frame.f_code.co_filename
        if not path.startswith((STDLIB, HERE, "<frozen")) or "-packages" in path:
            # One helper may do the sleeping for a poller and for a back-off, so its caller's line comes first.
            caller = frame.f_back.f_lineno if is_sleep and frame.f_back else 0
            return "%d %s:%d" % (caller, path, frame.f_lineno)
        # A threading.Timer has no such frame, so its function tells it from other timers.
        function = getattr(frame.f_locals.get("self"), "function", None) if frame.f_code.co_name == "run" else None
        if hasattr(function, "__code__"):
            return "%s:%d" % (function.__code__.co_filename, function.__code__.co_firstlineno)
        frame = frame.f_back
    return "the standard library"


class Wait:
    """One thread's wait, which ends when it is released or when the shared clock reaches its deadline."""

    def __init__(self, timeout=None, peer=None):
        self.id = next(timer_ids)
        self.timeout = timeout
        self.deadline = None if timeout is None else monotonic() + timeout
        self.site = None if timeout is None else call_site()
        # The connection that the thread is reading from, if any.
        self.peer = peer
        self.released = False
        self.lock = _thread.allocate_lock()
        self.lock.acquire()

    def __enter__(self):
        State.activity += 1
        self.outer = waits.get(_thread.get_ident())
        waits[_thread.get_ident()] = self
        return self

    def __exit__(self, *_error):
        State.activity += 1
        # A signal handler can wait in the middle of another wait.
        if self.outer is None:
            waits.pop(_thread.get_ident(), None)
        else:
            waits[_thread.get_ident()] = self.outer

    def remaining(self):
        return self.deadline - monotonic()

    def wake(self):
        try:
            self.lock.release()
        except RuntimeError:
            pass  # The thread has been woken already.

    def release(self):
        """threading.Condition calls this to notify a waiter."""
        self.released = True
        self.wake()

    def block(self):
        with self:
            while not self.released:
                if self.deadline is None:
                    self.lock.acquire()
                elif self.remaining() <= 0:
                    break
                else:
                    self.lock.acquire(True, min(max(self.remaining(), 0), _thread.TIMEOUT_MAX))
        return self.released


def wait_in_slices(attempt, timeout):
    """Calls `attempt` with short timeouts, until it gives something or `timeout` is over on the shared clock."""
    with Wait(timeout) as waiting:
        while True:
            result = attempt(max(min(SLICE, waiting.remaining()), 0))
            if result or waiting.remaining() <= 0:
                return result


def resume():
    """Has every wait look at the clock again, after a jump."""
    for wait in list(waits.values()):
        if wait.deadline is not None:
            wait.wake()
    for loop in {handle._loop for handle, *_rest in list(loop_timers.values())}:
        if loop.is_running():
            loop._write_to_self()


def patch_time():
    def shifted(real, per_ms):
        def read():
            State.activity += 1
            return real() + State.skipped_ms * per_ms

        return read

    def defaults_to_now(real):
        return lambda seconds=None: real(now() if seconds is None else seconds)

    def sleep(seconds):
        if seconds > 0:
            Wait(seconds).block()
        else:
            real_sleep(seconds)

    real_sleep, real_strftime = time.sleep, time.strftime
    patched = {"sleep": sleep, "strftime": lambda form, *moment: real_strftime(form, *(moment or [time.localtime()]))}
    for name in ("time", "monotonic", "perf_counter"):
        patched[name] = shifted(getattr(time, name), 0.001)
        patched[name + "_ns"] = shifted(getattr(time, name + "_ns"), 1000000)
    for name in ("gmtime", "localtime", "ctime"):
        patched[name] = defaults_to_now(getattr(time, name))
    for name, function in patched.items():
        setattr(time, name, Builtin(name, function))


class Builtin:
    """Stands in for a built-in function, which does not become a method when a class holds it, as logging's do."""

    def __init__(self, name, function):
        self.__name__ = self.__qualname__ = name
        self.__module__ = "time"
        self.function = function

    def __call__(self, *args):
        return self.function(*args)

    def __reduce__(self):
        return self.__name__


def patch_datetime(datetime):
    """The class is changed in place, because drivers and validators test for that very type."""
    from gc import get_referents

    date, moment = datetime.date, datetime.datetime
    from_timestamp = moment.__dict__["fromtimestamp"]
    methods = [
        (moment, "now", lambda cls, tz=None: from_timestamp(cls, now(), tz)),
        (moment, "utcnow", lambda cls: from_timestamp(cls, now(), datetime.timezone.utc).replace(tzinfo=None)),
        (date, "today", lambda cls: cls.fromtimestamp(now())),
    ]
    for owner, name, function in methods:
        # pickle finds a method again by its name.
        function.__name__ = name
        get_referents(owner.__dict__)[0][name] = classmethod(function)


def patch_threading(threading):
    """Events, timers, queues, semaphores and futures all wait through a Condition."""
    real_join = threading.Thread.join

    def wait(condition, timeout=None):
        if not condition._is_owned():
            raise RuntimeError("cannot wait on un-acquired lock")
        waiter = Wait(timeout)
        condition._waiters.append(waiter)
        saved = condition._release_save()
        try:
            return waiter.block()
        finally:
            condition._acquire_restore(saved)
            if waiter in condition._waiters:
                condition._waiters.remove(waiter)

    def join(thread, timeout=None):
        if timeout is None or timeout <= 0:
            return real_join(thread, timeout)
        wait_in_slices(lambda seconds: real_join(thread, seconds) or not thread.is_alive(), timeout)

    threading.Condition.wait = wait
    threading.Thread.join = join
    threading._time = time.monotonic


def patch_queue(queue):
    """A SimpleQueue is written in C, and has no Condition."""
    real = queue.SimpleQueue

    class SimpleQueue(real):
        def get(self, block=True, timeout=None):
            def attempt(seconds):
                try:
                    return [real.get(self, True, seconds)]
                except queue.Empty:
                    return None

            if block and timeout is None:
                with Wait():
                    return real.get(self)
            found = block and timeout > 0 and wait_in_slices(attempt, timeout)
            return found[0] if found else real.get(self, block, timeout and min(timeout, 0))

    queue.SimpleQueue = SimpleQueue


def patch_multiprocessing(connection):
    """Every timed wait of multiprocessing's queues, pipes and joins goes through this function."""
    real_wait = connection.wait

    def wait(object_list, timeout=None):
        if timeout is None or timeout <= 0:
            return real_wait(object_list, timeout)
        return wait_in_slices(lambda seconds: real_wait(object_list, seconds), timeout)

    connection.wait = wait


def patch_asyncio(base_events):
    real_call_at = base_events.BaseEventLoop.call_at

    def call_at(loop, when, callback, *args, **kwargs):
        handle = real_call_at(loop, when, callback, *args, **kwargs)
        is_sleep = getattr(callback, "__name__", "") == "_set_result_unless_cancelled"
        site = call_site(is_sleep)
        # A library's timer that is not a sleep is a timeout or a clean-up.
        is_passive = not is_sleep and ("-packages" in site or site == "the standard library")
        loop_timers[next(timer_ids)] = (handle, when - monotonic(), site, is_passive)
        return handle

    base_events.BaseEventLoop.call_at = call_at
