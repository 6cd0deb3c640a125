/** Tracks whether anything is going on at a gateway, so that a run can wait until it is quiet. */
export class Activity {
  /** A number that changes whenever something has happened. */
  version = 0;
  /** How many requests are being held until some time on the clock. */
  heldRequests = 0;
  private open = 0;
  private waiting = 0;
  private lastAt = performance.now();

  /** Counts as activity until the returned function is first called. */
  begin(): () => void {
    let ended = false;
    this.open++;
    return () => {
      if (!ended) this.open--;
      ended = true;
      this.touch();
    };
  }

  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    const end = this.begin();
    try {
      return await work();
    } finally {
      end();
    }
  }

  /** Marks one activity as only waiting, for the clock or for an agent, until the returned function is called. */
  beginWaiting(): () => void {
    this.waiting++;
    this.version++;
    return () => {
      this.waiting--;
      this.version++;
    };
  }

  /** Marks a request as held while `wait` lasts. */
  async holdRequest(wait: Promise<void>): Promise<void> {
    const endWaiting = this.beginWaiting();
    this.heldRequests++;
    await wait;
    this.heldRequests--;
    endWaiting();
  }

  touch(): void {
    this.version++;
    this.lastAt = performance.now();
  }

  get busy(): boolean {
    return this.open > 0;
  }

  /** Whether some activity takes real time, so that the clock must not jump. */
  get isWorking(): boolean {
    return this.open > this.waiting;
  }

  get quietForMs(): number {
    return performance.now() - this.lastAt;
  }
}
