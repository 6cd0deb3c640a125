import { expect, test } from "vitest";
import { fieldOf, linearWorkspace } from "./workspace.ts";

const { linear, effects, kinds, state, warnings } = await linearWorkspace();
const create = async (input) => (await linear.createCustomer({ name: "Acme", ...input })).customer;
const upsert = async (input) => (await linear.customerUpsert(input)).customer;

test("no two customers share a domain or an external id", async () => {
  const acme = await create({ domains: ["acme.example.com"], externalIds: ["a1"] });
  expect(await acme.status).toMatchObject({ name: "Active" });
  await expect(create({ domains: ["ACME.example.com"] })).rejects.toThrow("Another customer has the domain");
  await expect(create({ externalIds: ["a1"] })).rejects.toThrow("Another customer has the external id");
  await expect(create({ domains: ["gmail.com"] })).rejects.toThrow("public email domain");
  await linear.updateCustomer(acme.id, { domains: [] });
  await create({ name: "Heir", domains: ["acme.example.com"] });
  expect(await fieldOf(linear.customers(), "name")).toEqual(["Heir", "Acme"]);
  expect(await fieldOf(linear.customerStatuses(), "name")).toEqual(["Inactive", "Active"]);
  expect(await warnings()).toEqual([]);
});

test("an upsert finds its customer by any mark, so a retry makes no second one", async () => {
  const input = { name: "Acme", externalId: "a1", domains: ["acme.example.com"], tierName: "Gold" };
  const { id, tier } = await upsert(input);
  expect((await upsert(input)).id).toBe(id);
  expect(await upsert({ domains: input.domains, externalId: "other", size: 40 })).toMatchObject({
    id,
    size: 40,
    externalIds: ["a1"],
  });
  expect([(await tier).name, await fieldOf(linear.customerTiers(), "name")]).toEqual(["Gold", ["Gold"]]);
  await expect(upsert({ externalId: "b2" })).rejects.toThrow("name is required");
  expect(kinds()).toEqual(["customer.create", "customer.update"]);
});

test("a request ties a customer to an issue", async () => {
  await create({ externalIds: ["a1"] });
  const input = {
    customerExternalId: "a1",
    issueId: "ENG-1",
    body: "Loses work",
    attachmentUrl: "https://example.com/t/1",
  };
  const need = await (await linear.createCustomerNeed(input)).need;
  expect(await Promise.all([need.customer, need.attachment])).toMatchObject([
    { approximateNeedCount: 1 },
    { url: input.attachmentUrl },
  ]);
  expect(await fieldOf(linear.customerNeeds(), "body")).toEqual(["Loses work"]);
  expect(await fieldOf((await linear.issue("ENG-1")).needs(), "id")).toEqual([need.id]);
  expect(effects().at(-1)).toMatchObject({
    kind: "linear.customer_need.create",
    customer: "Acme",
    identifier: "ENG-1",
  });
  expect(state().customers.Acme.needs).toMatchObject([{ issue: "ENG-1" }]);
  await expect(linear.createCustomerNeed({ ...input, customerExternalId: "b2" })).rejects.toThrow(
    "Entity not found: Customer",
  );
  await expect(linear.createCustomerNeed({ body: "Anything" })).rejects.toThrow("needs an issueId");
});
