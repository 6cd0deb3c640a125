/** Tracks whether anything is going on at a gateway, so that a run can wait until it is quiet. */
export class Activity {
  private open = 0;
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

  touch(): void {
    this.lastAt = performance.now();
  }

  get busy(): boolean {
    return this.open > 0;
  }

  get quietForMs(): number {
    return performance.now() - this.lastAt;
  }
}
