import { Pool } from "undici";

/**
 * Keeps `inFlight` writes going at each gateway until `total` have been sent, or `stop` says so. A gateway
 * that stops answering is left out from then on.
 */
export async function writeLoad(urls, { total, inFlight = 16, stop = () => false }) {
  const results = [];
  let sent = 0;
  async function keepWriting(pool, gateway) {
    while (sent < total && !stop(results)) {
      const result = { n: sent++, gateway };
      const started = performance.now();
      try {
        const { statusCode, body } = await pool.request({
          method: "POST",
          path: "/generic/notes",
          body: JSON.stringify(result),
        });
        results.push({
          ...result,
          status: statusCode,
          id: (await body.json()).id,
          ms: performance.now() - started,
        });
      } catch {
        return;
      }
    }
  }
  const pools = urls.map((url) => new Pool(url, { connections: inFlight }));
  await Promise.all(
    pools.flatMap((pool, gateway) => Array.from({ length: inFlight }, () => keepWriting(pool, gateway))),
  );
  await Promise.all(pools.map((pool) => pool.destroy()));
  return results;
}
