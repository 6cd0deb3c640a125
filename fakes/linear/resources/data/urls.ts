// Builds links into Linear's app, in the forms that were recorded.
import type { Issue } from "./rows.ts";
import { ORGANIZATION } from "./workspace.ts";

export const APP_URL = `https://linear.app/${ORGANIZATION.urlKey}`;

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return words.join("-").slice(0, 60);
}

export function issueUrl(issue: Issue): string {
  return `${APP_URL}/issue/${issue.identifier}/${slugOf(issue.title)}`;
}

export function slugUrl(section: string, title: string, slugId: string): string {
  return `${APP_URL}/${section}/${slugOf(title)}-${slugId}`;
}
