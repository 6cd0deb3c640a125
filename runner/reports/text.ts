import { styleText } from "node:util";

export type Style = "red" | "green" | "yellow" | "dim" | "bold";
export type Paint = (style: Style, text: string) => string;

/** Control and direction characters are spelled out, so that an agent's text cannot drive the terminal. */
export function escapeControls(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export const noPaint: Paint = (_style, text) => text;

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors() ? (style, text) => styleText(style, text) : noPaint;
}

export function indent(text: string, spaces: number): string {
  return escapeControls(text).replace(/^/gm, " ".repeat(spaces));
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
