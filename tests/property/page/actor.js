import { inputs, spoilInputs } from './inputs.js';

const SUFFIXES = ['', 'OES', 'EXT', 'ANGLE', 'WEBGL', 'OVR'];
const compiled = new Map();

/** Every enum of WebGL 2 and of every extension, so that a program can also name one that its context lacks. */
export const ENUMS = {};

export function learnEnums(realm) {
  for (const api of ['webgl', 'webgl2']) {
    const gl = new realm.OffscreenCanvas(1, 1).getContext(api);
    for (const holder of [gl, ...gl.getSupportedExtensions().map((name) => gl.getExtension(name))]) {
      for (const name in holder) if (/^[A-Z]/.test(name)) ENUMS[name] = holder[name];
    }
    gl.getExtension('WEBGL_lose_context').loseContext();
  }
}

/** One context that runs a program's lines: JavaScript in which methods, enums and variables are all plain names. */
export class Actor {
  variables = {};
  names = new Map();
  extensions = new Set();
  /** Attachments that GL refused and the browser still names. */
  phantoms = [];
  /** The name of what GL took last at each framebuffer's points. */
  attached = new Map();
  /** The buffers that have been given to a vertex array. */
  pointedAt = new Set();
  /** The attributes for which GL has refused a pointer. */
  refusedPointers = new Set();
  /** The textures that are 3D. */
  volumes = new Set();
  /** The program that was in use after the last `useProgram`. */
  program = null;

  constructor(realm, api, attributes) {
    const canvas = Object.assign(realm.document.createElement('canvas'), { width: 8, height: 8 });
    this.gl = canvas.getContext(api, { antialias: false, ...attributes });
    this.scope = new Proxy(this.variables, {
      has: (_, name) => !(name in globalThis) || name in this.gl,
      get: (variables, name) =>
        name === Symbol.unscopables ? undefined : (ENUMS[name] ?? variables[name] ?? this.lookUp(name)),
      set: (variables, name, value) => {
        if (typeof value === 'object' && value && !this.names.has(value)) this.names.set(value, name);
        return Reflect.set(variables, name, value);
      },
    });
    Object.assign(this.variables, inputs, {
      gl: this.gl,
      getExtension: (name) => {
        const extension = this.gl.getExtension(name);
        if (extension) this.extensions.add(extension);
        return extension;
      },
      /** Gives a reading call an array, and returns what it holds afterwards. */
      read: (into, call) => {
        call(into);
        return [...into];
      },
    });
  }

  lookUp(name) {
    if (name in this.variables) return null;
    for (const holder of [this.gl, ...this.extensions]) {
      for (const suffix of SUFFIXES) if (holder[name + suffix]) return holder[name + suffix].bind(holder);
    }
  }

  /** A result as text that is the same in both realms. */
  describe(value) {
    if (typeof value !== 'object' || !value) return String(value);
    if (Symbol.iterator in value) return `[${Array.from(value, (item) => this.describe(item))}]`;
    const fields = [];
    if (!this.names.has(value)) for (const key in value) if (/^[a-z]/.test(key) && !value[key]?.call) fields.push(key);
    return this.names.get(value) ?? `${value[Symbol.toStringTag]}{${fields.map((key) => `${key}:${value[key]}`)}}`;
  }

  run(line) {
    if (!compiled.has(line)) compiled.set(line, new Function('scope', `with (scope) return ${line}`));
    try {
      return this.describe(compiled.get(line)(this.scope));
    } catch (error) {
      return `throws ${error.name}`;
    } finally {
      spoilInputs();
    }
  }

  takeErrors() {
    const codes = [];
    for (let code = this.gl.getError(); code; code = this.gl.getError()) codes.push(`0x${code.toString(16)}`);
    return codes.sort();
  }

  /** A dead GPU process gives no version. */
  get isDead() {
    return !/\(./.test(this.gl.getParameter(this.gl.VERSION)?.slice(0, -1));
  }

  /** The program's objects of one kind, as [name, handle]. */
  objects(kind) {
    return Object.entries(this.variables).filter(([, value]) =>
      value?.[Symbol.toStringTag]?.startsWith(`WebGL${kind}`),
    );
  }
}
