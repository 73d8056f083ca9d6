import { stateOf } from '../../../renderer-core/log/outcome.ts';
import { labelOf } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';
import { Button, Checkbox } from '../ui/parts.tsx';
import { ArmButtons, BudgetFields, WeakerGpuFields } from './fault-fields.tsx';
import { onFields, readFaults, readSwitchOptions } from './fault-form.ts';

function LoseNow() {
  const { live, inControl, simulate } = useStore();
  const contexts = live.value?.contexts.value ?? [];
  return (
    <form onSubmit={onFields((fields) => simulate(readSwitchOptions(fields)))}>
      <fieldset disabled={!inControl.value}>
        <legend>Lose now</legend>
        <label class="field">
          <span class="field-name">Context</span>
          <select name="contextId">
            <option value="">Every live context</option>
            {contexts
              .filter((context) => stateOf(context) === 'alive')
              .map((context, index) => (
                <option key={context.id} value={context.id}>
                  {index + 1}. {labelOf(context)}
                </option>
              ))}
          </select>
        </label>
        <label class="field">
          <span class="field-name">Outage</span>
          <input type="number" name="outageMs" required min={0} max={600_000} defaultValue={500} /> ms
        </label>
        <label class="field">
          <span class="field-name">Repeat</span>
          <input type="number" name="repeat" required min={1} max={1000} defaultValue={1} /> times
        </label>
        <Checkbox name="neverRestore">Never restore</Checkbox>
        <div class="actions">
          <Button type="submit">Lose context</Button>
        </div>
      </fieldset>
    </form>
  );
}

function StandingFaults() {
  const { live, inControl, armed, setFaults } = useStore();
  const { loseAtCall, loseAtStartUp, weakerGpu, deletesThrow, memoryBudget } = armed.value;
  return (
    // A new key resets the fields to what the page reports as armed.
    <form
      key={JSON.stringify(armed.value)}
      onSubmit={onFields((fields) => setFaults(readFaults(fields), { reload: fields.has('reload') }))}
    >
      <fieldset disabled={!inControl.value}>
        <legend>Arm for later</legend>
        <div class="actions">
          <Checkbox name="loseAtCall" defaultChecked={!!loseAtCall}>
            Lose at WebGL call
          </Checkbox>
          <input
            type="number"
            name="call"
            aria-label="Calls from now"
            required
            min={1}
            defaultValue={loseAtCall ?? 100}
          />
          <Checkbox name="loseAtStartUp" defaultChecked={loseAtStartUp} title="Straight after each getContext">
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
          <WeakerGpuFields gpu={live.value?.contexts.value[0]?.created?.gpu} weaker={weakerGpu} />
        </div>
        <Checkbox name="deletesThrow" defaultChecked={deletesThrow}>
          Deletes throw
        </Checkbox>
        <div class="actions">
          <ArmButtons />
        </div>
      </fieldset>
    </form>
  );
}

export function FaultsPane() {
  const { inControl } = useStore();
  return (
    <section class="faults-pane" aria-label="Faults">
      {!inControl.value && <p>Faults need the live page, in Observe or Protect mode.</p>}
      <LoseNow />
      <StandingFaults />
    </section>
  );
}
