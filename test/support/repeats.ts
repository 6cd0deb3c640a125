/** How often the bundled packs are run. To look for flakiness: FAULTGATE_TEST_REPEAT=10. */
export const repeatsOr = (usual) => Number(process.env.FAULTGATE_TEST_REPEAT ?? usual);
