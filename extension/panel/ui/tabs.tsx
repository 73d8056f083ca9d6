import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';

interface TabsProps<Name extends string> {
  label: string;
  names: readonly Name[];
  /** Shown as a badge unless zero. */
  counts?: Partial<Record<Name, number>>;
  selected: Name;
  onSelect(name: NoInfer<Name>): void;
  /** Controls at the end of the strip. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Tabs<Name extends string>({
  label,
  names,
  counts,
  selected,
  onSelect,
  actions,
  children,
}: TabsProps<Name>) {
  const id = useId();
  const idOf = (name: Name) => `${id}-${names.indexOf(name)}`;

  function move(event: KeyboardEvent) {
    const index = names.indexOf(selected);
    const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % names.length, Home: 0, End: -1 }[event.key];
    const name = target === undefined ? undefined : names.at(target);
    if (!name) return;
    event.preventDefault();
    onSelect(name);
    document.getElementById(idOf(name))?.focus();
  }

  return (
    <div class="tabs">
      <div class="tab-strip">
        <div role="tablist" aria-label={label} onKeyDown={move}>
          {names.map((name) => (
            <button
              key={name}
              id={idOf(name)}
              type="button"
              role="tab"
              aria-selected={name === selected}
              aria-controls={id}
              tabIndex={name === selected ? 0 : -1}
              onClick={() => onSelect(name)}
            >
              {name} {counts?.[name] ? <span class="count">{formatCount(counts[name])}</span> : null}
            </button>
          ))}
        </div>
        {actions}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={idOf(selected)}>
        {children}
      </div>
    </div>
  );
}
