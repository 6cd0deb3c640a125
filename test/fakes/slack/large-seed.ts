import { ROOT } from "./workspace.ts";

export const SIZE = 1000;

/** This seed has `SIZE` of everything that comes in pages. */
export const LARGE_SEED = {
  users: [{ repeat: SIZE, id: "U{{n}}", name: "user-{{n}}" }],
  channels: [{ repeat: SIZE, id: "C{{n}}", name: "room-{{n}}" }],
  messages: [
    { channel: "C2", text: "root", ts: ROOT },
    { repeat: SIZE, channel: "C1", text: "note {{n}}", files: [{ name: "file-{{n}}" }] },
    { repeat: SIZE, channel: "C2", text: "reply {{n}}", thread_ts: ROOT },
  ],
};

export const PAGE_SIZES = [
  ["whole pages", []],
  ["short pages", [{ kind: "short_pages", size: 61 }]],
];

export const numbered = (prefix) => Array.from({ length: SIZE }, (_, index) => `${prefix}${index + 1}`);
