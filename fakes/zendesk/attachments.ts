// Files, and the uploads that hold them until a comment does.

import { createHash } from "node:crypto";
import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Table, Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { textOfFile } from "../shared/text.ts";
import { type Site, urlOf } from "./rows.ts";
import { distinct, type Id, longId } from "./values.ts";
import { recordInvalid } from "./wire/errors.ts";

interface Attachment {
  id: Id;
  /** What its `content_url` names it by. */
  link: string;
  file_name: string;
  content_type: string;
  size: number;
  base64: string;
}

interface Upload {
  token: string;
  expires_at: string;
  attachment_ids: Id[];
  used?: true;
}

export const attachments: Table<Attachment, "link"> = {
  name: "zendesk.attachments",
  key: (row) => row.id,
  indexes: { link: (row) => [row.link] },
};

export const uploads: Table<Upload> = { name: "zendesk.uploads", key: (row) => row.token };

export function addAttachment(tx: Tx, file_name: string, content_type: string, bytes: Buffer): Attachment {
  const file = { file_name, content_type, size: bytes.length, base64: bytes.toString("base64") };
  return tx.put(attachments, { id: longId(tx), link: tx.chance.hex(25), ...file });
}

export function bytesOf({ base64 }: Attachment): Buffer {
  return Buffer.from(base64, "base64");
}

export function copyAttachment(tx: Tx, original: Attachment): Attachment {
  return addAttachment(tx, original.file_name, original.content_type, bytesOf(original));
}

export function attachmentsIn(
  tables: Tables,
  { attachment_ids = [] }: { attachment_ids?: Id[] },
): Attachment[] {
  return attachment_ids.flatMap((one) => tables.get(attachments, one) ?? []);
}

export function uploadedUnder(tx: Tx, tokens: readonly string[]): Upload[] {
  return distinct(tokens).map((token) => {
    const upload = tx.get(uploads, token);
    if (upload && Date.parse(upload.expires_at) > tx.now) return upload;
    throw recordInvalid("uploads", "Uploads: the token is invalid or has expired");
  });
}

/** Gives the ids of the files. Refusing a second use would stop a duplicate comment that the vendor may let by. */
export function useUploads(tx: Tx, tokens: readonly string[]): Id[] {
  return uploadedUnder(tx, tokens).flatMap((upload) => {
    if (!upload.used) return tx.put(uploads, { ...upload, used: true }).attachment_ids;
    tx.warn(
      "a Zendesk upload was attached again: the fake allowed it, but at Zendesk a token may work only once",
    );
    return attachmentsIn(tx, upload).map((one) => copyAttachment(tx, one).id);
  });
}

/** A file in an effect. It has no id, so the same file uploaded twice makes the same effect. */
export const attachedFile = z.object({
  file_name: z.string(),
  content_type: z.string(),
  size: z.number(),
  sha256: z.string(),
  text: z.string().optional(),
});

export function describeFile(attachment: Attachment): z.output<typeof attachedFile> {
  const { file_name, content_type, size } = attachment;
  const bytes = bytesOf(attachment);
  const text = textOfFile(bytes);
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return { file_name, content_type, size, sha256, ...(text === undefined ? {} : { text }) };
}

export function showAttachment({ id, link, file_name, content_type, size }: Attachment, site: Site): Fields {
  const content_url = `${site.origin}/attachments/token/${link}/?name=${encodeURIComponent(file_name)}`;
  return {
    url: urlOf(site, "attachments", id),
    id,
    file_name,
    content_url,
    mapped_content_url: content_url,
    content_type,
    size,
    width: null,
    height: null,
    inline: false,
    deleted: false,
    malware_access_override: false,
    malware_scan_result: "not_scanned",
    thumbnails: [],
  };
}
