/** A table from non-zero 32-bit keys to non-zero values. It is looked up once a letter, where a Map is too slow. */
export class IntMap {
  private readonly cells: Int32Array;
  private readonly shift: number;
  private readonly mask: number;
  private room: number;

  /** It never grows, so `capacity` bounds the number of keys. */
  constructor(capacity: number) {
    const bits = Math.ceil(Math.log2(capacity * 2 + 2));
    this.cells = new Int32Array(2 << bits);
    this.room = capacity;
    this.shift = 32 - bits;
    this.mask = (2 << bits) - 1;
  }

  /** Zero where the key is absent. */
  get(key: number): number {
    return this.cells[this.find(key) + 1] as number;
  }

  set(key: number, value: number): void {
    const cell = this.find(key);
    if (this.cells[cell] === 0 && this.room-- === 0) throw new RangeError("The table is full.");
    this.cells[cell] = key;
    this.cells[cell + 1] = value;
  }

  private find(key: number): number {
    let cell = (Math.imul(key, 0x9e3779b1) >>> this.shift) << 1;
    while (this.cells[cell] !== key && this.cells[cell] !== 0) cell = (cell + 2) & this.mask;
    return cell;
  }
}
