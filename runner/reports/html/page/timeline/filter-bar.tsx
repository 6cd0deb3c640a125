import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { laneName } from "../format.ts";
import { type Filter, SUBSETS } from "./filter.ts";

interface Props {
  filter: Filter;
  lanes: readonly string[];
  hasCitations: boolean;
  onChange(filter: Filter): void;
}

export function FilterBar({ filter, lanes, hasCitations, onChange }: Props): VNode {
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      search.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  const subsets = Object.entries(SUBSETS).filter(([subset]) => hasCitations || subset !== "cited");
  return (
    <>
      <input
        ref={search}
        type="search"
        aria-label="Filter the timeline"
        placeholder="Filter ( / )"
        value={filter.query}
        onInput={(event) => onChange({ ...filter, query: event.currentTarget.value })}
      />
      <select
        aria-label="Show"
        value={filter.subset}
        onChange={(event) => onChange({ ...filter, subset: event.currentTarget.value as Filter["subset"] })}
      >
        {subsets.map(([subset, name]) => (
          <option key={subset} value={subset}>
            {name}
          </option>
        ))}
      </select>
      {lanes.length > 1 && (
        <select
          aria-label="Lane"
          value={filter.lane === undefined ? -1 : lanes.indexOf(filter.lane)}
          onChange={(event) => onChange({ ...filter, lane: lanes[Number(event.currentTarget.value)] })}
        >
          <option value={-1}>All agents</option>
          {lanes.map((lane, index) => (
            <option key={lane} value={index}>
              {laneName(lane)}
            </option>
          ))}
        </select>
      )}
    </>
  );
}
