// The `services` key names modules that export custom services.
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { type CustomService, loadCustomService } from "../../../fakes/custom/load.ts";
import { existingPath, fail, fieldOf, type Input, locateErrors } from "../parsing/input.ts";
import { parse } from "../parsing/parse.ts";

async function importServices(input: Input, file: string): Promise<unknown[]> {
  const exported: Record<string, unknown> = await import(pathToFileURL(file).href).catch((error: Error) =>
    fail(input, `${file} could not be loaded: ${error.message}`),
  );
  const named = Object.values(exported).filter((value) => "open" in Object(value));
  const found = exported.default === undefined ? named : [exported.default].flat();
  return found.length > 0
    ? found
    : fail(input, `${file} exports no service: add \`export default defineService({…})\``);
}

/** Loads the services of the first document that has the key, so a scenario's replace its config's. */
export async function loadServices(...documents: Input[]): Promise<CustomService[] | undefined> {
  const input = documents.map((document) => fieldOf(document, "services")).find(Boolean);
  if (!input || input.value === null) return undefined;
  const services: CustomService[] = [];
  for (const item of input.items ?? [input]) {
    const file = existingPath(item, parse(z.string().min(1), item));
    for (const definition of await importServices(item, file))
      services.push(locateErrors(item, () => loadCustomService(definition, services, file)));
  }
  return services.length > 0 ? services : undefined;
}
