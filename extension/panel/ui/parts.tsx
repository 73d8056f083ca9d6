import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Tone } from '../../../renderer-core/log/wording/cycles.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import { Icon, type IconName } from './icons.tsx';
import { useKeptScroll, usePlace } from './place.ts';

interface Parent {
  children?: ComponentChildren;
}

type ButtonProps = JSX.IntrinsicElements['button'];

/** Unlike `disabled`, this leaves the focus on a button that its own press has made unavailable. */
function available({ disabled, onClick, ...props }: ButtonProps): ButtonProps {
  return { ...props, 'aria-disabled': disabled, onClick: disabled ? (event) => event.preventDefault() : onClick };
}

export function Button({ kind = 'outlined', ...props }: ButtonProps & { kind?: 'outlined' | 'primary' | 'link' }) {
  return <button type="button" class={kind} {...available(props)} />;
}

/** A toolbar button. Unless `labelled`, its label shows only where there is room. */
export function ToolButton({
  icon,
  label,
  labelled,
  ...props
}: ButtonProps & { icon: IconName; label: string; labelled?: boolean }) {
  return (
    <button type="button" class="tool" aria-label={label} title={label} {...available(props)}>
      <Icon name={icon} />
      <span class={labelled ? undefined : 'when-wide'}>{label}</span>
    </button>
  );
}

export function Checkbox({ children, title, ...props }: Omit<JSX.IntrinsicElements['input'], 'role' | 'list'>) {
  return (
    <label class="field" title={title}>
      <input {...props} type="checkbox" />
      {children}
    </label>
  );
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** A state in words, with an icon so that colour is never the only sign. */
export function Status({ tone, children }: Parent & { tone: Tone }) {
  return (
    <span class="status">
      <Icon name={tone} />
      <span>{children}</span>
    </span>
  );
}

/** Our own wording, in which backticks mark code. Never for text from the page. */
export function Advice({ text }: { text: string }) {
  return <>{text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Section({ title, children }: Parent & { title: string }) {
  return (
    <section class="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Its content is rendered only while it is open. */
export function Disclosure({ summary, children }: Parent & { summary: string }) {
  const [open, setOpen] = usePlace(summary, false);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Named values, as rows or as a strip of figures. Those without a value are left out. */
export function Facts({
  facts,
  layout = 'rows',
}: {
  facts: Record<string, ComponentChildren>;
  layout?: 'rows' | 'figures';
}) {
  return (
    <dl class={`facts ${layout}`}>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

const PAGE_SIZE = 50;

/** Items of uneven height: the first few, and more on request. */
export function ShortList<T>({
  items,
  first = 5,
  children,
}: {
  items: T[];
  first?: number;
  children(item: T): ComponentChildren;
}) {
  const [limit, setLimit] = useState(first);
  const rest = items.length - limit;
  return (
    <>
      <ul class="short-list">
        {items.slice(0, limit).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {rest > 0 && (
        <Button kind="link" onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show more ({formatCount(rest)})
        </Button>
      )}
    </>
  );
}

/** The pane beside a list. It scrolls by itself, so the keyboard must be able to reach it. */
export function Detail({ label, children }: Parent & { label: string }) {
  const scroller = useRef<HTMLElement>(null);
  useKeptScroll(scroller, label);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region needs the focus
    <section ref={scroller} class="detail" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
