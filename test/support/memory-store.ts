/** A store that several journals in one process can share, as they would share Redis. */
export class MemoryStore {
  generation = 1;

  constructor(seed) {
    this.entries = [seed];
  }

  get opening() {
    return { seed: this.entries[0], head: { ...this.head, seq: 0 } };
  }

  get head() {
    return { generation: this.generation, seq: this.entries.length - 1, batch: "" };
  }

  past({ generation, seq }) {
    return { head: this.head, entries: this.entries.slice(generation === this.generation ? seq + 1 : 0) };
  }

  async append(head, entries) {
    if (entries[0]?.type === "seed") {
      this.entries = [];
      this.generation++;
    } else if (this.past(head).entries.length > 0) {
      return { ...this.past(head), stored: false };
    }
    this.entries.push(...entries);
    return { head: this.head, entries, stored: true };
  }

  async read(head) {
    return this.past(head);
  }
}
