/** The arrows, Home and End move between the rows of a list. */
export function moveBetweenRows(event: KeyboardEvent, list: HTMLElement): void {
  const openers = [...list.querySelectorAll<HTMLElement>(".opener")];
  const row = document.activeElement?.closest(".row");
  const here = openers.findIndex((opener) => row?.contains(opener));
  const targets: Record<string, number> = {
    ArrowDown: here + 1,
    ArrowUp: here - 1,
    Home: 0,
    End: openers.length - 1,
  };
  const target = openers[targets[event.key] ?? -1];
  if (!target) return;
  event.preventDefault();
  target.focus();
}
