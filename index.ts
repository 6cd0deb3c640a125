export { defineService, type ServiceDefinition } from "./fakes/own/definition.ts";
export { defineOperation, type Operation } from "./fakes/service.ts";
export type { AgentFunction } from "./runner/agents/function.ts";
export {
  createWorld,
  Gateway,
  Gateway as FakeServer,
  type GatewayOptions,
  type Urls,
  type World,
  type WorldOptions,
} from "./runner/library.ts";
export { toJUnit } from "./runner/reports/junit.ts";
export type { RunResult } from "./runner/run.ts";
export type { AgentSpec } from "./runner/scenario/agent.ts";
export { type LoadOptions, loadScenarios } from "./runner/scenario/load.ts";
export type { Scenario } from "./runner/scenario/scenario.ts";
export { type RunOptions, runScenarios, type ScenarioResult, type SuiteResult } from "./runner/suite.ts";
export type { TurnPayload } from "./runner/turns.ts";
export type { AssertionResult, Verdict } from "./runner/verdict.ts";
export type { EffectKind } from "./world/effect.ts";
export { Refusal } from "./world/failure.ts";
export type { CallRecord, EffectRecord } from "./world/records.ts";
export type { Table } from "./world/table.ts";
export type { Tx } from "./world/transaction.ts";
