// Every operation of a vendor's fake must succeed in some test, and every write must have an effect there.
// Each test records what it exercised, and `checkOperationCoverage` adds the records up after the run.
import { Catalog } from "../../fakes/catalog.ts";
import { INTERCEPTED_SUFFIX } from "./intercepted-suffix.ts";

/** A fake that has no host until it is seeded imitates no vendor. */
export function listVendors() {
  return [...new Catalog({}).fakes].filter(([, fake]) => fake.hosts.length > 0);
}

/** Only a run that names no project or test, and that has every intercepted file, is expected to cover everything. */
async function isFiltered(vitest) {
  if (vitest.getGlobalTestNamePattern() || vitest.config.project.length > 0) return true;
  const ran = new Set(vitest.state.getTestModules().map(({ moduleId }) => moduleId));
  const files = await vitest.globTestSpecifications();
  return files.some(({ moduleId }) => moduleId.endsWith(INTERCEPTED_SUFFIX) && !ran.has(moduleId));
}

export async function checkOperationCoverage(vitest) {
  if (await isFiltered(vitest)) return;
  const tests = vitest.state.getTestModules().flatMap(({ children }) => [...children.allTests()]);
  const exercised = new Set(tests.flatMap((test) => test.meta().operations ?? []));
  const required = listVendors().flatMap(([, fake]) => fake.operations.map(({ id }) => id));
  const missing = required.filter((id) => !exercised.has(id));
  if (required.length > 0 && missing.length === 0) {
    console.log(`All ${required.length} operations of the vendors' fakes were exercised.`);
    return;
  }
  console.error(`FAIL ${missing.length} of ${required.length} operations were not exercised by any test:`);
  for (const id of missing) console.error(`  ${id}`);
  // Vitest only logs an error that is thrown in a teardown.
  process.exitCode = 1;
}
