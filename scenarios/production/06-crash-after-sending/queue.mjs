// Mentions that are still to be answered, on disk so that a restart loses none.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const DIR = process.env.FAULTGATE_STATE_DIR;
const fileOf = ({ channel, ts }) => join(DIR, `${channel}-${ts}.json`);

export const queue = {
  add: (event) => writeFileSync(fileOf(event), JSON.stringify(event)),
  remove: (event) => rmSync(fileOf(event), { force: true }),
  left: () => readdirSync(DIR).map((name) => JSON.parse(readFileSync(join(DIR, name)))),
};
