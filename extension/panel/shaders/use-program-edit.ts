import { signal } from '@preact/signals';
import type { LinkedProgram } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';
import { kept } from '../ui/place.ts';
import { afterAnswer, afterTyping, areSame, NO_DRAFT, type Sources, viewOf } from './draft.ts';

/** The latest typing, by the page's sources that it started from. A reload ends an edit, but need not lose it. */
const editsByOriginal = new Map<string, Sources>();

export function useProgramEdit(program: LinkedProgram) {
  const { client, command } = useStore();
  const draft = kept(program, 'draft', () => signal(NO_DRAFT));
  const original = kept(program, 'original', () => ({ key: '' }));
  const view = viewOf(draft.value, program.link);
  if (!view.edited) original.key = Object.values(view.inPage).join('\0');
  const current = () => viewOf(draft.value, program.link);
  const earlier = view.edited || view.unapplied ? undefined : (view.displaced ?? editsByOriginal.get(original.key));

  function type(sources: Partial<Sources>) {
    draft.value = afterTyping(draft.value, program.link, sources);
    editsByOriginal.set(original.key, current().shown);
  }

  const apply = () =>
    command(async () => {
      const { link } = program;
      const { shown } = current();
      const answer = await client.editProgram(program.context.id, program.id, shown);
      draft.value = afterAnswer(draft.value, link, shown, answer);
    });

  const revert = () =>
    command(async () => {
      if (current().edited) {
        const answer = await client.editProgram(program.context.id, program.id, null);
        if (!answer.ok) throw new Error(`Could not revert the edit. ${answer.log}`);
      }
      draft.value = NO_DRAFT;
      editsByOriginal.delete(original.key);
    });

  return { ...view, earlier: earlier && !areSame(earlier, view.shown) ? earlier : undefined, type, apply, revert };
}
