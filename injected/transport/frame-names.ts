// A frame of another origin, or a sandboxed one, can read one thing of its parent's choosing before its first script:
// its name. So a frame that has no name is lent one, which the layer there takes off before the page can see it.
import type { Native } from '../../renderer-core/platform/values.ts';
import type { Patcher } from '../patcher.ts';
import { FAULTS_AT_START } from './protocol.ts';

const PREFIX = `${FAULTS_AT_START} `;

const INSERTIONS = {
  Node: 'appendChild insertBefore replaceChild',
  Element: 'append prepend before after replaceWith replaceChildren insertAdjacentElement',
  DocumentFragment: 'append prepend replaceChildren',
};

const MARKUP: [className: string, member: string, part: 'set' | 'value'][] = [
  ['Element', 'innerHTML', 'set'],
  ['Element', 'outerHTML', 'set'],
  ['Element', 'insertAdjacentHTML', 'value'],
  ['ShadowRoot', 'innerHTML', 'set'],
];

/** What was left in this frame's name, as one line. A blank frame leaves it for the document that is to come. */
export function takeFromName(): string | undefined {
  const { name } = window;
  if (parent === window || !name.startsWith(PREFIX)) return;
  const [message, ...ownName] = name.slice(PREFIX.length).split('\n');
  if (location.href !== 'about:blank') window.name = ownName.join('\n');
  return message;
}

/** A frame's name outlives its document, so this reaches any frame, at the price of loading it again. */
export function reloadWithMessage(message: string): void {
  window.name = `${PREFIX}${message}\n${window.name}`;
  location.reload();
}

function framesIn(node: unknown): HTMLIFrameElement[] {
  if (node instanceof HTMLIFrameElement) return [node];
  return node instanceof Element || node instanceof DocumentFragment ? [...node.querySelectorAll('iframe')] : [];
}

/** Whether the layer will be there to take a name off. A blank sandbox is mostly filled with the page's own text. */
function hasLayer(frame: HTMLIFrameElement, sites: string[]): boolean {
  if (frame.hasAttribute('srcdoc')) return true;
  if (!URL.canParse(frame.src)) return frame.hasAttribute('sandbox');
  const { protocol, hostname } = new URL(frame.src);
  return protocol === 'data:' || protocol === 'blob:' || sites.includes(`${protocol}//${hostname}`);
}

/** A frame takes its name from the attribute as it enters the document, and Chromium never looks at that again. */
function whileNamed<T>(frames: HTMLIFrameElement[], name: string, insert: () => T): T {
  for (const frame of frames) frame.name = name;
  try {
    return insert();
  } finally {
    for (const frame of frames) if (frame.name === name) frame.removeAttribute('name');
  }
}

/** Such a frame cannot look into the one above it. */
const isWalledOff = ({ contentDocument, src, srcdoc }: HTMLIFrameElement): boolean =>
  !contentDocument || (!srcdoc && new URL(src).origin !== origin);

/** Calls `take` with the frames that the parser has just added, before any script has seen them. */
function watchParser(take: (frames: HTMLIFrameElement[]) => void, isScripted: (frame: Node) => boolean): void {
  function flush(records: MutationRecord[]): void {
    const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes].flatMap(framesIn)));
    if (!document.currentScript) take([...added].filter((frame) => frame.isConnected && !isScripted(frame)));
    // What `take` did is no news.
    observer.takeRecords();
  }
  const observer = new MutationObserver(flush);
  observer.observe(document, { childList: true, subtree: true });
  const stop = (): void => {
    flush(observer.takeRecords());
    observer.disconnect();
  };
  document.addEventListener('readystatechange', stop, { once: true });
}

/** From now on, gives `message()`, unless it is undefined, to each new frame that is local or from one of `sites`. */
export function lendNames(patcher: Patcher, sites: string[], message: () => string | undefined): void {
  const { insertBefore } = Node.prototype;
  const scripted = new WeakSet<Node>();
  // A page may look a frame up by a name of its own at any time, so that is left alone.
  const isWanted = (frame: HTMLIFrameElement): boolean => !frame.hasAttribute('name') && hasLayer(frame, sites);

  const naming = (native: Native): Native =>
    function (this: Node, ...args: unknown[]) {
      const frames = args.flatMap(framesIn);
      for (const frame of frames) scripted.add(frame);
      const text = frames.length > 0 && message();
      if (!text) return native.apply(this, args);
      return whileNamed(frames.filter(isWanted), PREFIX + text, () => native.apply(this, args));
    };
  function patch(className: string, member: string, wrap: (native: Native) => Native, part?: 'set' | 'value'): void {
    const { prototype } = Reflect.get(globalThis, className);
    // A patch that fails would end protection.
    if (!Object.isFrozen(prototype)) patcher.patch(prototype, member, wrap, part);
  }
  for (const [className, methods] of Object.entries(INSERTIONS))
    for (const method of methods.split(' ')) patch(className, method, naming);

  /** A frame in markup has begun to load without a name, so it is added again. */
  function restart(frames: HTMLIFrameElement[]): void {
    // A blank one has had its load event, and one of a site that is off is not ours to load twice.
    const canRestart = (frame: HTMLIFrameElement) =>
      (frame.srcdoc || URL.canParse(frame.src)) && hasLayer(frame, sites);
    // Frames are numbered as they are added, so all that follow a restarted one must be restarted too.
    const tail = frames.slice(frames.findLastIndex((frame) => !canRestart(frame)) + 1);
    const first = tail.findIndex((frame) => isWanted(frame) && isWalledOff(frame));
    const text = first >= 0 && message();
    if (!text) return;
    const again = tail.slice(first);
    whileNamed(again.filter(isWanted), PREFIX + text, () => {
      for (const frame of again) insertBefore.call(frame.parentNode, frame, frame.nextSibling);
    });
  }
  const restarting = (native: Native): Native =>
    function (this: Node, ...args: unknown[]) {
      if (!this.isConnected || !message()) return native.apply(this, args);
      const around = this.parentElement ?? this;
      const before = new Set(framesIn(around));
      native.apply(this, args);
      const added = framesIn(around).filter((frame) => !before.has(frame));
      for (const frame of added) scripted.add(frame);
      restart(added);
    };
  for (const [className, member, part] of MARKUP) patch(className, member, restarting, part);
  if (document.readyState === 'loading') watchParser(restart, (frame) => scripted.has(frame));
}
