// Links into the vendor's app, in their recorded forms.
import type { Issue } from "./rows.ts";
import { ORGANIZATION } from "./workspace.ts";

export const SITE = `https://linear.app/${ORGANIZATION.urlKey}`;

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return words.join("-").slice(0, 60);
}

export function issueUrl(issue: Issue): string {
  return `${SITE}/issue/${issue.identifier}/${slugOf(issue.title)}`;
}

export function sluggedUrl(section: string, title: string, slugId: string): string {
  return `${SITE}/${section}/${slugOf(title)}-${slugId}`;
}
