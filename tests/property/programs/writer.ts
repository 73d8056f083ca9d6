export const words = (text) => text.trim().split(/\s+/);

const ODD_NUMBERS = [-1, 0, 0, 1, 2, 3, 4, 5, 7, 16, 33, 256, 1.5, 100_000, 'NaN', 2 ** 32 + 1];
const ODD_VALUES = ['null', 'undefined', 'u8(3, 1)', 'f32(5, 1)', 'u16(600, 1)', '[1, 2]', '4'];

/** Writes a program's lines, and gets some of them wrong on purpose. */
export class Writer {
  lines = [];
  /** By kind. What is noted on an object is only what was intended: a wrong line may have undone it. */
  objects = {};
  /** The enums that were on offer lately, as likely wrong values. */
  enums = ['NONE'];
  made = 0;
  state = 0;

  constructor(webgl2, errorRate) {
    this.webgl2 = webgl2;
    this.errorRate = errorRate;
  }

  random() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  chance = (share) => this.random() < share;
  int = (lowest, highest) => lowest + Math.floor(this.random() * (highest - lowest + 1));
  float = () => this.int(0, 8) / 8;
  bool = () => this.chance(0.5);
  pick = (list) => list[this.int(0, list.length - 1)];
  several = (count, make) => Array.from({ length: count }, make);
  data = (kind, length) => `${kind}(${length}, ${this.int(0, 99)})`;

  /** One of these enums; in WebGL 2 also one of `more`. */
  enum(text, more = '') {
    this.enums = [...this.enums.slice(-30), ...words(`${text} ${more}`)];
    return this.pick(words(this.webgl2 ? `${text} ${more}` : text));
  }

  wrongValue(value) {
    if (value?.kind && this.chance(0.8)) return this.pick(this.objects[value.kind]);
    if (typeof value === 'number') return this.bool() ? value + this.pick([-1, 1, 4]) : this.pick(ODD_NUMBERS);
    if (/^[A-Z]/.test(value)) return this.chance(0.9) ? this.pick(this.enums) : this.pick(ODD_NUMBERS);
    return this.pick(this.chance(0.8) ? ODD_VALUES : [...Object.values(this.objects).flat(), 'null']);
  }

  expression(method, args) {
    const given = [...args];
    if (given.length && this.chance(this.errorRate)) {
      const index = this.int(0, given.length - 1);
      if (this.chance(0.05)) given.pop();
      else given[index] = this.wrongValue(given[index]);
      // Chromium's renderer can crash on -1 for a pixel type.
      if (/^tex(Sub)?Image/.test(method) && given[index] === -1 && /^[A-Z]/.test(args[index])) given[index] = 1;
    }
    return `${method}(${given.map(String).join(', ')})`;
  }

  call(method, ...args) {
    if (!this.chance(this.errorRate / 4)) this.lines.push(this.expression(method, args));
  }

  /** A call whose result depends on timing. */
  poll(method, ...args) {
    this.lines.push(`void ${this.expression(method, args)}`);
  }

  /** A call that fills an array, which its arguments name as `into`. */
  read(array, method, ...args) {
    this.lines.push(`read(${array}, (into) => ${this.expression(method, args)})`);
  }

  create(kind, creator = `create${kind}`, ...args) {
    const name = `${kind.toLowerCase()}${++this.made}`;
    const object = { kind, toString: () => name };
    this.objects[kind] = [...(this.objects[kind] ?? []), object];
    this.lines.push(`${name} = ${this.expression(creator, args)}`);
    return object;
  }

  /** An object that fits, now and then a deleted one. Undefined if there is none. */
  existing(kind, fits = () => true) {
    const evenDeleted = this.chance(this.errorRate);
    return this.pick((this.objects[kind] ?? []).filter((object) => (evenDeleted || !object.deleted) && fits(object)));
  }

  /** The same, but it makes one if need be, and sometimes anyway. */
  some(kind, fits, make = () => this.create(kind)) {
    return (this.chance(0.8) && this.existing(kind, fits)) || make();
  }

  delete(kind) {
    const object = this.existing(kind);
    if (!object) return;
    object.deleted = true;
    this.call(`delete${kind}`, object);
    if (this.chance(0.3)) this.call(`is${kind}`, object);
  }

  enable(...extensions) {
    for (const name of extensions) {
      const line = `getExtension('${name}')`;
      if (name && !this.lines.includes(line) && !this.chance(this.errorRate)) this.lines.push(line);
    }
  }
}
