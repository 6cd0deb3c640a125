// The smallest program in each runtime that fetches $PROBE_URL with that runtime's usual client.

export interface Probe {
  name: string;
  command: string;
  args: string[];
  /** Arguments with which the command succeeds only if this client is installed. */
  present: string[];
  /** A source file that `args` names. */
  file?: [name: string, source: string];
}

const FETCH = "fetch(process.env.PROBE_URL).then((response) => response.text())";

function python(library: string, code: string): Probe {
  const command = process.platform === "win32" ? "python" : "python3";
  const program = `import os, ${library}\nurl = os.environ["PROBE_URL"]\n${code}`;
  return { name: `Python ${library}`, command, present: ["-c", `import ${library}`], args: ["-c", program] };
}

const AIOHTTP = `import asyncio
async def main():
    async with aiohttp.ClientSession() as session:
        await session.get(url)
asyncio.run(main())`;

const JAVA = `import java.net.URI;
import java.net.http.*;
class Probe {
  public static void main(String[] args) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(URI.create(System.getenv("PROBE_URL"))).build();
    HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}`;

const GO = `package main
import ("net/http"; "os")
func main() {
  if _, err := http.Get(os.Getenv("PROBE_URL")); err != nil { panic(err) }
}`;

export function probes(url: string): Probe[] {
  const version = ["--version"];
  const https = "require('node:https').get(process.env.PROBE_URL, (response) => response.resume())";
  return [
    { name: "Node fetch", command: process.execPath, present: version, args: ["-e", FETCH] },
    { name: "Node https", command: process.execPath, present: version, args: ["-e", https] },
    { name: "curl", command: "curl", present: version, args: ["-sS", url] },
    python("urllib.request", "urllib.request.urlopen(url)"),
    python("requests", "requests.get(url)"),
    python("httpx", "httpx.get(url)"),
    python("aiohttp", AIOHTTP),
    // Running a source file needs the compiler.
    {
      name: "Java",
      command: "java",
      present: ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-version"],
      args: ["Probe.java"],
      file: ["Probe.java", JAVA],
    },
    { name: "Go", command: "go", present: ["version"], args: ["run", "probe.go"], file: ["probe.go", GO] },
    {
      name: "Ruby",
      command: "ruby",
      present: version,
      args: ["-rnet/http", "-e", 'Net::HTTP.get(URI(ENV["PROBE_URL"]))'],
    },
    { name: "Bun", command: "bun", present: version, args: ["-e", FETCH] },
    { name: "Deno", command: "deno", present: version, args: ["eval", FETCH] },
  ];
}
