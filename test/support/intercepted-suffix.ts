/** `behindGateway` changes its process for good, so files with this suffix run in processes of their own. */
export const INTERCEPTED_SUFFIX = ".intercepted.test.ts";
