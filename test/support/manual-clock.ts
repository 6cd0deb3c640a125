/** A clock that moves only when a test advances it. */
export class ManualClock {
  time = Date.parse("2030-01-01T00:00:00Z");
  tasks = new Set();

  now() {
    return this.time;
  }

  schedule(time, run) {
    const task = { time, run };
    this.tasks.add(task);
    setImmediate(() => this.advance(0));
    return () => this.tasks.delete(task);
  }

  sleep(ms, signal) {
    return new Promise((resolve) => {
      this.schedule(this.time + ms, resolve);
      signal?.addEventListener("abort", resolve);
    });
  }

  advance(ms) {
    this.time += ms;
    for (const task of [...this.tasks]) if (task.time <= this.time && this.tasks.delete(task)) task.run();
  }
}
