import { actorId } from "../data/lookups.ts";
import * as t from "../data/tables.ts";
import { badArgument } from "../errors.ts";
import { mutation } from "../graphql/mutation.ts";
import { getField, getting, listField, listing } from "../graphql/query.ts";
import { color, firmLink, link, text, textOrNull, value } from "../writes/columns.ts";
import { creating, shelving, updating } from "../writes/operations.ts";
import { Writer } from "../writes/writer.ts";

const CONTAINERS = ["projectId", "issueId", "teamId", "cycleId"];

export const documentWriter = new Writer({
  records: t.documents,
  columns: {
    title: value(text),
    content: value(textOrNull),
    project: firmLink(t.projects),
    issue: firmLink(t.issues),
    team: firmLink(t.teams),
    cycle: firmLink(t.cycles),
    owner: link(t.users),
    color: value(color.nullable()),
    icon: value(textOrNull),
  },
  identity: ["title"],
  prose: ["title", "content"],
  blank: (tx) => ({ slugId: tx.chance.hex(12), creatorId: actorId(tx), ownerId: actorId(tx) }),
  settle(tx, document, before) {
    const [container, another] = CONTAINERS.filter(
      (field) => document[field] && document[field] !== before?.[field],
    );
    if (another || !(container || before))
      throw badArgument("projectId", "exactly one of projectId, issueId, teamId and cycleId must be given");
    const left = container ? CONTAINERS.filter((field) => field !== container) : [];
    return {
      ...document,
      ...Object.fromEntries(left.map((field) => [field, null])),
      // Neither null nor the empty string clears it.
      content: document.content || (before?.content ?? null),
      updatedById: actorId(tx),
    };
  },
});

const list = listing(t.documents, { searches: true });
const unverified = ["A document with no container is refused."];

export const documentFields = [
  getField("document", getting(t.documents), t.documents),
  listField("documents", list, t.documents),
  listField("searchDocuments", list, t.documents),
  mutation("documentCreate", creating(documentWriter, ["title"], { unverified }), t.documents),
  mutation("documentUpdate", updating(documentWriter), t.documents),
  mutation("documentDelete", shelving(documentWriter, "trash"), t.documents),
  mutation("documentUnarchive", shelving(documentWriter, "listed"), t.documents),
];
