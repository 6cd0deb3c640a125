import type { ServiceDefinition } from "./contract/service.ts";
import { generic } from "./generic/index.ts";
import { linear } from "./linear/index.ts";
import { slack } from "./slack/index.ts";
import { zendesk } from "./zendesk/index.ts";

const byName = { zendesk, slack, linear, generic };

export type BuiltInService = keyof typeof byName;

export const services: readonly ServiceDefinition[] = Object.values(byName);
