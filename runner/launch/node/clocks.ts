let skippedMs = 0;

export function skipped(): number {
  return skippedMs;
}

export function setSkipped(ms: number): void {
  skippedMs = ms;
}

/** Libraries keep references to these functions, so they are replaced before any other code runs. */
export function shiftClocks(): void {
  const RealDate = Date;
  const realNow = RealDate.now;
  const now = (): number => realNow() + skippedMs;
  RealDate.now = now;
  // A proxy keeps `instanceof`, subclasses and the dates that Node itself makes all of one class.
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, subclass) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], subclass),
  });
  RealDate.prototype.constructor = Date;

  const realPerformanceNow = performance.now.bind(performance);
  Object.getPrototypeOf(performance).now = () => realPerformanceNow() + skippedMs;
  const realUptime = process.uptime;
  process.uptime = () => realUptime() + skippedMs / 1000;

  const realNanoseconds = process.hrtime.bigint;
  const bigint = (): bigint => realNanoseconds() + BigInt(skippedMs) * 1_000_000n;
  const hrtime = ([seconds, nanoseconds]: [number, number] = [0, 0]): [number, number] => {
    const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
    return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint });
}
