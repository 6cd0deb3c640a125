// A request for a host under `upstreams`: journaled, given its fault, and forwarded as often as that says.
import type { Request } from "../../fakes/contract/http.ts";
import type { Operation } from "../../fakes/contract/service.ts";
import { plainRefusal } from "../../fakes/shared/plain-refusal.ts";
import { queryOf } from "../../fakes/shared/request-fields.ts";
import { type Answer, dispatch, FORWARDED, type ProtocolAdapter } from "../calls/dispatch.ts";
import { awaitSight, departureFrom, perform, problem } from "../calls/respond.ts";
import { recordedBody } from "./body.ts";
import { discard, nameOf, runErrand, type UpstreamCall } from "./call.ts";
import { forwardWhenDue, lateWritesLanded } from "./late.ts";
import { openingOf, relay } from "./relay.ts";
import type { UpstreamRequest } from "./request.ts";
import { UPSTREAM } from "./service.ts";

const READS = ["GET", "HEAD", "OPTIONS"];

function entranceFor(request: Request, operation: Operation): ProtocolAdapter {
  const { method, path } = request;
  const input = { method, path, query: queryOf(request), body: recordedBody(request) };
  return {
    door: "upstream",
    answer(_fake, door) {
      door.call(operation, input);
      return FORWARDED;
    },
    refuse: (_fake, failure) => plainRefusal(failure),
  };
}

async function carryOut(errand: UpstreamCall, answer: Answer): Promise<unknown> {
  const { connection, response, call, departed } = errand;
  const { site } = connection;
  const lands = call.fault?.lands ?? "now";
  const show = (reply = answer.reply): Promise<boolean> =>
    perform(connection, response, { ...answer, reply }, departed);
  if (lands === "late") forwardWhenDue(errand);
  if (lands === "never" || lands === "late") return show();

  await lateWritesLanded(site);
  const { exchanged, stream, spared } = await runErrand(errand);
  if (spared && exchanged.answer) return departed.aborted ? discard(exchanged) : relay(errand, exchanged);
  const { wire } = answer.plan ?? {};
  const isReplaced = answer.reply !== FORWARDED || wire === "reset" || wire === "close";
  if (lands === "twice") discard((await runErrand(errand, true)).exchanged);
  if (isReplaced) return show().finally(() => discard(exchanged));
  if (!exchanged.answer)
    return show(problem(502, `faultgate got no answer from ${nameOf(errand)}: ${exchanged.error}`));
  if (wire === "truncate") return show(await openingOf(errand, exchanged));

  const reply = { ...FORWARDED, status: exchanged.answer.statusCode as number };
  const isWanted = call.fault ? await awaitSight(site, { ...answer, reply }, departed) : !departed.aborted;
  return isWanted ? relay(errand, exchanged, stream) : discard(exchanged);
}

export async function serveUpstream(passage: UpstreamRequest, since: number): Promise<void> {
  const { connection, request, response } = passage;
  const { site, caller } = connection;
  const { catalog, setup } = site.world;
  const writes = !READS.includes(request.method);
  const id = `${UPSTREAM}.${request.host}`;
  const operation = catalog.operations.find((one) => one.id === id && one.writes === writes) as Operation;
  const base = new URL(setup.upstreams?.[request.host as string] as string);
  const departed = departureFrom(response).signal;
  const answer = await dispatch(site, {
    service: UPSTREAM,
    entrance: entranceFor(request, operation),
    caller,
    since,
  });
  const [call] = answer.calls;
  const { origin, plan } = answer;
  if (call)
    await carryOut(
      { ...passage, base, operation, call, origin, departed, isPlanned: plan !== undefined },
      answer,
    );
  else await perform(connection, response, answer);
}
