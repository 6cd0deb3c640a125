import { isMatch } from "matcher";

/** In a glob, `*` stands for any run of characters, dots included. */
export function fitsGlob(name: string, glob: string): boolean {
  if (!glob.includes("*")) return name === glob;
  // The library reads a leading `!` as "not", and a backslash makes it a character again.
  return isMatch(name, glob.replace(/^!/, "\\!"), { caseSensitive: true });
}

export function fitsAnyGlob(name: string, globs: readonly string[]): boolean {
  return globs.some((glob) => fitsGlob(name, glob));
}
