import { defineService } from "../contract/service.ts";
import type { Tool } from "../contract/tool.ts";
import { AGENT_EMAIL, SUBDOMAIN } from "./account.ts";
import { brandRoutes } from "./brands.ts";
import { eventsFor } from "./events/index.ts";
import { exportRoutes } from "./exports/exports.ts";
import { articleRoutes } from "./help-center/articles.ts";
import { folderRoutes } from "./help-center/folders.ts";
import { jobRoutes } from "./jobs.ts";
import { macroRoutes } from "./macros/macros.ts";
import { groupRoutes } from "./people/groups.ts";
import { organizationJobs, organizationWriteRoutes } from "./people/organization-writes.ts";
import { organizationRoutes } from "./people/organizations.ts";
import { userJobs, userWriteRoutes } from "./people/user-writes.ts";
import { userRoutes } from "./people/users.ts";
import { ratingRoutes } from "./ratings.ts";
import { remedies } from "./remedies.ts";
import { requestRoutes } from "./requests.ts";
import { searchRoutes } from "./search/search.ts";
import { plant } from "./seed/plant.ts";
import { zendeskSeed } from "./seed/schema.ts";
import { contacts, state, stateShapes } from "./state.ts";
import { bulkTicketJobs, bulkTicketRoutes } from "./tickets/bulk.ts";
import { deleteJob, deletionRoutes } from "./tickets/deletion.ts";
import { ticketFieldRoutes } from "./tickets/field-routes.ts";
import { historyRoutes } from "./tickets/history-reads.ts";
import { mergeJob, mergeRoutes } from "./tickets/merge.ts";
import { ticketReadRoutes } from "./tickets/reads.ts";
import { redactionRoutes } from "./tickets/redaction.ts";
import { tagRoutes } from "./tickets/tags.ts";
import { addComment, ticketWriteRoutes } from "./tickets/writes.ts";
import { triggerRoutes } from "./triggers.ts";
import { play, turnFields } from "./turn.ts";
import { uploadRoutes } from "./uploads.ts";
import { distinct } from "./values.ts";
import { viewRoutes } from "./views/views.ts";
import { webhookRoutes } from "./webhooks.ts";
import { API_TOKEN, TOKEN_KINDS, WEBHOOK_SECRET } from "./wire/auth.ts";
import { refuse } from "./wire/errors.ts";
import { API, addressOf, answerer } from "./wire/route.ts";

const routes = [
  ticketReadRoutes,
  ticketWriteRoutes,
  historyRoutes,
  tagRoutes,
  bulkTicketRoutes,
  mergeRoutes,
  deletionRoutes,
  redactionRoutes,
  ticketFieldRoutes,
  jobRoutes,
  searchRoutes,
  userRoutes,
  userWriteRoutes,
  organizationRoutes,
  organizationWriteRoutes,
  groupRoutes,
  macroRoutes,
  viewRoutes,
  uploadRoutes,
  requestRoutes,
  ratingRoutes,
  exportRoutes,
  articleRoutes,
  folderRoutes,
  brandRoutes,
  webhookRoutes,
  triggerRoutes,
].flat(2);

const operations = distinct([...routes.map(({ operation }) => operation), addComment]);
const jobs = [...bulkTicketJobs, mergeJob, deleteJob, ...userJobs, ...organizationJobs];
const answer = answerer(routes);
let tools: Tool[] | undefined;

export const zendesk = defineService({
  name: "zendesk",
  seed: zendeskSeed,
  turnFields,
  remedies,
  traceReader: async () => (await import("./traces/reader.ts")).reader,
  credentials: {
    ZENDESK_SUBDOMAIN: SUBDOMAIN,
    ZENDESK_EMAIL: AGENT_EMAIL,
    ZENDESK_API_TOKEN: API_TOKEN,
    ZENDESK_WEBHOOK_SECRET: WEBHOOK_SECRET,
  },
  open: (seed) => ({
    hosts: ["zendesk.com", "*.zendesk.com"],
    operations,
    jobs,
    tokens: TOKEN_KINDS,
    events: eventsFor(seed),
    async tools() {
      tools ??= (await import("./tools.ts")).toolsFor(operations);
      return tools;
    },
    state,
    stateShapes,
    plant: (tx) => plant(tx, seed),
    addresses: () => routes.map((route) => ({ address: addressOf(route), operation: route.operation })),
    answer,
    refuse,
    ownsPath: (_method, path) => path.startsWith(`${API}/`) || path.startsWith("/attachments/token/"),
    contacts,
    play,
  }),
});
