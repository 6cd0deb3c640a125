import { render, type VNode } from "preact";
import type { PageData } from "../model.ts";
import { Frame } from "./frame.tsx";
import { Live } from "./live/live.tsx";
import { Run } from "./run.tsx";
import { Suite } from "./suite.tsx";

function Page({ data }: { data: PageData }): VNode {
  if (data.page === "live") return <Live />;
  if (data.page === "suite") return <Suite suite={data.suite} />;
  return (
    <Frame title={data.run.title}>
      <main>
        <Run run={data.run} />
      </main>
    </Frame>
  );
}

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
render(<Page data={data} />, document.getElementById("page") ?? document.body);
