import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { Button } from '../ui/parts.tsx';
import { type Moment, momentAt } from './moments.ts';

interface PickerProps {
  label: string;
  moments: Moment[];
  chosen: Moment | null;
  /** The name of the choice of no moment, if there is that choice. */
  none?: string;
  onChoose(moment: Moment | null): void;
}

export function MomentPicker({ label, moments, chosen, none, onChoose }: PickerProps) {
  const offered = chosen && !moments.some(({ id }) => id === chosen.id) ? [chosen, ...moments] : moments;
  return (
    <label class="field moment">
      {label}
      <select
        value={chosen?.id ?? ''}
        onChange={({ currentTarget }) => onChoose(offered.find(({ id }) => id === currentTarget.value) ?? null)}
      >
        {none && <option value="">{none}</option>}
        {offered.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function MarkButton({ run }: { run: Run }) {
  const { inControl } = useStore();
  const mark = () => {
    run.memorySince.value = momentAt(Date.now());
    run.memoryAt.value = null;
  };
  return inControl.value ? (
    <Button title="Show only what changes from now on" onClick={mark}>
      Mark
    </Button>
  ) : null;
}
