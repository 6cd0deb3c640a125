import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** The page follows the system's theme until the reader picks one. */
function ThemeSwitch(): VNode {
  const [isDark, setDark] = useState(() => matchMedia("(prefers-color-scheme: dark)").matches);
  const toggle = (): void => {
    document.documentElement.dataset.theme = isDark ? "light" : "dark";
    setDark(!isDark);
  };
  return (
    <button type="button" onClick={toggle}>
      {isDark ? "Light theme" : "Dark theme"}
    </button>
  );
}

interface Props {
  title: string;
  status?: ComponentChildren;
  children: ComponentChildren;
}

export function Frame({ title, status, children }: Props): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · faultgate`;
  }, [title]);
  return (
    <>
      <header class="masthead">
        <span class="wordmark">
          fault<b>gate</b>
        </span>
        <span class="status">{status}</span>
        <ThemeSwitch />
      </header>
      {children}
    </>
  );
}
