import type { Service } from "./contract/service.ts";
import { generic } from "./generic/index.ts";
import { linear } from "./linear/index.ts";
import { slack } from "./slack/index.ts";
import { zendesk } from "./zendesk/index.ts";

export const services: readonly Service[] = [zendesk, slack, linear, generic];
