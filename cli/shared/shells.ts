// Each function formats one line that sets a variable, in its shell's own quoting.
export const SHELLS = {
  sh: (name, value) => `export ${name}='${value.replaceAll("'", "'\\''")}'`,
  fish: (name, value) => `set -gx ${name} '${value.replace(/['\\]/g, "\\$&")}'`,
  // PowerShell takes curly quotes for quotes too.
  powershell: (name, value) => `$env:${name} = '${value.replace(/['\u2018-\u201b]/g, "$&$&")}'`,
  // `docker --env-file` keeps quotes as part of the value, so they are used only where a bare value would break.
  dotenv(name, value) {
    if (!/[#$\n]|^['"\s]/.test(value)) return `${name}=${value}`;
    return value.includes("'")
      ? `${name}=${JSON.stringify(value).replaceAll("$", "\\$")}`
      : `${name}='${value}'`;
  },
} satisfies Record<string, (name: string, value: string) => string>;

/** On Windows, only Git Bash and its like set SHELL or MSYSTEM. */
export function defaultShell(env = process.env, platform = process.platform): keyof typeof SHELLS {
  return platform === "win32" && !env.SHELL && !env.MSYSTEM ? "powershell" : "sh";
}
