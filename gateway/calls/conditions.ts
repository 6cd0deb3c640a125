import type { StandingFault } from "../../rules/faults/fault.ts";
import type { FaultPicker, TentativeCall } from "../../rules/faults/picker.ts";
import type { Conditions } from "../../world/transaction.ts";

/** The standing faults on one call. Each counts the call once, however many lists its reply holds. */
export class CallConditions implements Conditions {
  /** The kinds of fault that applied. */
  readonly under: string[] = [];
  private readonly imposed = new Map<string, number | undefined>();

  constructor(
    private readonly picker: FaultPicker,
    private readonly call: () => TentativeCall,
  ) {}

  pageSize(wanted: number, byOffset: boolean): number {
    // A numbered page that was shorter than its neighbours would skip or repeat items.
    return Math.min(wanted, this.lookUp("pageSize", byOffset) ?? wanted);
  }

  searchLagMs(): number {
    return this.lookUp("searchLagMs", false) ?? 0;
  }

  private lookUp(condition: StandingFault["imposes"], onlySteady: boolean): number | undefined {
    if (!this.imposed.has(condition)) {
      const standing = this.picker.findStanding(condition, this.call, onlySteady);
      this.imposed.set(condition, standing?.value);
      if (standing) this.under.push(standing.kind);
    }
    return this.imposed.get(condition);
  }
}
