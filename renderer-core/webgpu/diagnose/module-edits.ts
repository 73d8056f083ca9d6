import type { EditResult } from '../../log/edits.ts';
import { LIMITS } from '../../log/limits.ts';
import { NONE } from '../shadow/content.ts';
import { encodeAll, Submit, Work } from '../shadow/encoders.ts';
import { type Kept, keptOf, nativeOf } from '../shadow/kept.ts';
import { logOf } from '../shadow/log.ts';
import { Step } from '../shadow/step.ts';
import type { Module } from '../track/pipelines.ts';
import { writableBindings } from '../track/writable.ts';
import { describeMessages, handlesOf, reportEdit } from './module-reports.ts';

const refuse = (log: string): EditResult => ({ ok: false, log: log.slice(0, LIMITS.text) });

/** All that was made from the module is made again when it is next used. */
function run({ recipe, shadow }: Kept, code: string): void {
  recipe.args = [{ ...(recipe.args[0] as object), code }];
  shadow.nextEpoch();
}

/** Marks the place of an edit in the log, so that each work is redone with the code that it ran. */
class CodeChange extends Step {
  readonly kind = 'placeholder';
  readonly writes = NONE;

  constructor(
    readonly kept: Kept,
    private readonly code: string,
  ) {
    super();
  }

  redo(): void {
    run(this.kept, this.code);
  }
}

function change({ source }: Module, kept: Kept, code: string): void {
  const log = logOf(kept.shadow);
  if (!log.steps.some((step) => step instanceof CodeChange && step.kept === kept))
    log.steps.unshift(new CodeChange(kept, source));
  log.add(new CodeChange(kept, code));
  run(kept, code);
}

/** Makes the module's pipelines, and encodes the latest work, with other code. Nothing is submitted. */
async function tryOut(module: Module, kept: Kept, code: string): Promise<EditResult> {
  const { shadow, recipe } = kept;
  const { code: running } = recipe.args[0] as GPUShaderModuleDescriptor;
  const works = logOf(shadow).steps.flatMap((step) =>
    step instanceof Submit ? step.works : step instanceof Work ? step : [],
  );
  let compiled!: Promise<GPUCompilationInfo>;
  run(kept, code);
  let error: Promise<GPUError | undefined>;
  try {
    error = shadow.attempt(() => {
      compiled = (kept.native() as GPUShaderModule).getCompilationInfo();
      handlesOf(module).pipelines.map(nativeOf);
      encodeAll(shadow.native.raw, works).finish();
    });
  } finally {
    run(kept, running);
  }
  const { native } = shadow;
  const [{ messages }, problem] = await Promise.all([compiled, error]);
  if (!(await native.survives())) return refuse('The device is lost.');
  if (messages.some(({ type }) => type === 'error')) return refuse(describeMessages(messages));
  if (problem) return refuse(`It does not fit the page's pipelines and bind groups. ${problem.message.split('\n')[0]}`);
  if (JSON.stringify(writableBindings(code)) !== JSON.stringify(writableBindings(module.source)))
    return refuse('The same bindings must stay writable.');
  change(module, kept, code);
  reportEdit(module, code, messages);
  return { ok: true };
}

/** Makes a WGSL module run other code, or with null the page's own again. */
export function editModule(module: Module | undefined, code: string | null): EditResult | Promise<EditResult> {
  const kept = module && keptOf(handlesOf(module).module);
  if (!module) return refuse('There is no such module. The page may have dropped it.');
  if (!kept?.shadow.keeps) return refuse('Only the modules of a protected device can be edited.');
  if (!module.device.isAlive) return refuse('The device is lost.');
  if (code !== null) return tryOut(module, kept, code).catch((error) => refuse(`${error}`));
  change(module, kept, module.source);
  reportEdit(module, module.source, []);
  return { ok: true };
}
