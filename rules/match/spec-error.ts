export type Path = readonly (string | number)[];

/** A mistake in something that a user wrote. The loader of the file turns `path` into a line and column. */
export class SpecError extends Error {
  constructor(
    readonly path: Path,
    message: string,
    /** The key at `path` is at fault, not its value. */
    readonly atKey = false,
  ) {
    super(message);
  }
}

/** Runs `read`, placing any mistake that it finds under `path`. */
export function within<Result>(path: Path, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof SpecError) throw new SpecError([...path, ...error.path], error.message, error.atKey);
    throw error;
  }
}
