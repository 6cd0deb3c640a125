/** Says how often a bundled pack is run. Set FAULTGATE_TEST_REPEAT=10 to look for flakiness. */
export const repeatsOr = (fallback) => Number(process.env.FAULTGATE_TEST_REPEAT ?? fallback);
