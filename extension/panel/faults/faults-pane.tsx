import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { stateOf } from '../../../renderer-core/log/outcome.ts';
import { isDevice } from '../../../renderer-core/log/select.ts';
import { contextKey, contextName } from '../context-names.ts';
import { useStore } from '../store.ts';
import { Button, Checkbox } from '../ui/parts.tsx';
import { ArmButtons, BudgetFields, numberField, WeakerGpuFields } from './fault-fields.tsx';
import { onFields, readFaults, readSwitchOptions } from './fault-form.ts';
import { losableIn } from './losses.ts';

function LoseNow() {
  const { live, inControl, simulate } = useStore();
  // By key, so that the choice holds while that context is lost, and through a reload.
  const [chosenKey, choose] = useState('');
  const [neverRestore, setNeverRestore] = useState(false);
  const contexts = live.value?.contexts.value.filter(({ collected }) => !collected) ?? [];
  const chosen = contexts.find((context) => contextKey(context) === chosenKey);
  const absent = chosenKey !== '' && !chosen;
  const canLose = !absent && losableIn(live.value, chosen?.id).length > 0;
  return (
    <form
      noValidate
      onSubmit={onFields((fields) => simulate(() => ({ ...readSwitchOptions(fields), contextId: chosen?.id })))}
    >
      <fieldset disabled={!inControl.value}>
        <legend>Lose now</legend>
        <label class="field">
          <span class="field-name">Context</span>
          <select value={chosenKey} onChange={(event) => choose(event.currentTarget.value)}>
            <option value="">Every live context</option>
            {absent && <option value={chosenKey}>{chosenKey}: not in the page</option>}
            {contexts.map((context) => (
              <option key={context.id} value={contextKey(context)}>
                {contextName(context)}
                {stateOf(context) !== 'alive' && `: ${stateOf(context)}`}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          <span class="field-name">Outage</span>
          <input {...numberField('outageMs')} defaultValue={500} disabled={neverRestore} /> ms
        </label>
        <label class="field">
          <span class="field-name">Repeat</span>
          <input {...numberField('repeat')} defaultValue={1} disabled={neverRestore} /> times
        </label>
        <Checkbox name="neverRestore" checked={neverRestore} onChange={() => setNeverRestore(!neverRestore)}>
          Never restore
        </Checkbox>
        <div class="actions">
          <Button type="submit" disabled={!canLose}>
            Lose context
          </Button>
        </div>
      </fieldset>
    </form>
  );
}

function StandingFaults() {
  const { live, inControl, armed, setFaults } = useStore();
  const { faults } = armed.value;
  const { loseAtCall, loseAtStartUp, weakerGpu, deletesThrow, memoryBudget } = faults;
  const gpu = live.value?.contexts.value.find((context) => !isDevice(context))?.created?.gpu;
  const form = useRef<HTMLFormElement>(null);
  // The fields' defaults are what the page reports as armed, and they follow it when that changes.
  useLayoutEffect(() => form.current?.reset(), [JSON.stringify(faults)]);
  return (
    <form
      ref={form}
      noValidate
      onSubmit={onFields((fields) => setFaults(() => readFaults(fields, gpu), { reload: fields.has('reload') }))}
    >
      <fieldset disabled={!inControl.value}>
        <legend>Arm for later</legend>
        <div class="actions">
          <Checkbox name="loseAtCall" defaultChecked={!!loseAtCall}>
            Lose at call
          </Checkbox>
          <input {...numberField('call')} aria-label="Calls from now" defaultValue={loseAtCall ?? 100} />
          <Checkbox name="loseAtStartUp" defaultChecked={!!loseAtStartUp} title="Straight after each getContext">
            Lose during start-up
          </Checkbox>
        </div>
        <div class="actions">
          <Checkbox name="memoryBudget" defaultChecked={!!memoryBudget}>
            Memory budget
          </Checkbox>
          <BudgetFields budget={memoryBudget} />
        </div>
        <div class="actions">
          <Checkbox name="weakerGpu" defaultChecked={!!weakerGpu}>
            Come back on a weaker GPU
          </Checkbox>
          <WeakerGpuFields gpu={gpu} weaker={weakerGpu} />
        </div>
        <Checkbox name="deletesThrow" defaultChecked={!!deletesThrow}>
          Deletes throw
        </Checkbox>
        <div class="actions">
          <ArmButtons />
        </div>
      </fieldset>
    </form>
  );
}

/** Once opened, it is only hidden when closed, so that its fields keep what was typed. */
export function FaultsPane({ open }: { open: boolean }) {
  const { inControl } = useStore();
  const everOpen = useRef(false);
  everOpen.current ||= open;
  if (!everOpen.current) return null;
  return (
    <section class="faults-pane" aria-label="Faults" hidden={!open}>
      {!inControl.value && <p>Faults need the live page, in Observe or Protect mode.</p>}
      <LoseNow />
      <StandingFaults />
    </section>
  );
}
