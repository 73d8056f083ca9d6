import { type Signal, signal } from '@preact/signals';
import type { EditResult } from '../../../injected/api.ts';
import type { ShaderStage } from '../../../renderer-core/log/events.ts';
import type { LinkedProgram } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';

interface Draft {
  sources: Partial<Record<ShaderStage, string>>;
  /** Why the page refused these sources. */
  refusal?: Extract<EditResult, { ok: false }>;
}

/** Kept outside the component, so that looking at another program or view loses no typing. */
const drafts = new WeakMap<LinkedProgram, Signal<Draft>>();

export function useProgramEdit(program: LinkedProgram) {
  const { client, attempt } = useStore();
  const draft = drafts.get(program) ?? signal<Draft>({ sources: {} });
  drafts.set(program, draft);

  // A text area has only one kind of line break, and would otherwise never match a source with CRLF.
  const linked = (stage: ShaderStage) =>
    (program.link.shaders.find((shader) => shader.stage === stage)?.source ?? '').replace(/\r\n?/g, '\n');
  const sourceOf = (stage: ShaderStage) => draft.value.sources[stage] ?? linked(stage);

  async function send(sources: Draft['sources'] | null) {
    const result = await client.editProgram(program.context.id, program.id, sources);
    draft.value = {
      sources: sources || !result.ok ? draft.value.sources : {},
      refusal: result.ok ? undefined : result,
    };
  }

  return {
    sourceOf,
    refusal: draft.value.refusal,
    changed: program.link.shaders.some(({ stage }) => stage !== 'module' && sourceOf(stage) !== linked(stage)),
    type(stage: ShaderStage, source: string) {
      draft.value = { ...draft.value, sources: { ...draft.value.sources, [stage]: source } };
    },
    apply: () => attempt(() => send({ vertex: sourceOf('vertex'), fragment: sourceOf('fragment') })),
    revert: () =>
      attempt(async () => {
        if (program.link.edited) await send(null);
        else draft.value = { sources: {} };
      }),
  };
}
