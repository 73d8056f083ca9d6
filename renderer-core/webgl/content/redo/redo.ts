import * as GL from '../../gl/constants.ts';
import { isAlive } from '../../gl/driver.ts';
import { type Content, copiesOf } from '../../shadow/content.ts';
import { drawingBufferOf } from '../../shadow/picture.ts';
import { type Revision, type Step, stepsFor } from '../../shadow/redo-log.ts';
import type { Resource } from '../../shadow/resource.ts';
import type { Context } from '../../track/context.ts';
import { takeErrors } from '../../track/errors.ts';
import { Stage } from './stage.ts';

/** What the redo log can give back. */
export interface Plan {
  steps: Step[];
  /** The contents that the steps bring up to date. */
  contents: Set<Content>;
  /** Those of them that were drawn against a depth or stencil image that we do not have. */
  guessed: Set<Content>;
  /** What the steps read or write. */
  resources: Set<Resource | null>;
}

export function planRedo(context: Context): Plan {
  const { redo } = copiesOf(context);
  const { picture } = drawingBufferOf(context);
  const made = new Set<Revision>();
  const guesses = new Set<Revision>();
  // An earlier drawing buffer has no place in the new context.
  const hasHome = ({ content }: Revision): boolean =>
    !!content.owner || (!!picture?.fitsCanvas && picture.parts.includes(content));
  const isKnown = (revision: Revision): boolean =>
    made.has(revision) || !!revision.copy?.patches.every(({ snapshot }) => snapshot?.intact?.() !== false);

  const possible = redo.steps.filter(({ needs, makes }) => {
    const unknown = needs.filter((need) => !isKnown(need)).map(({ content }) => content);
    const readsUnknown = unknown.some((content) => !makes.some((own) => own.content === content));
    if (readsUnknown || !needs.every(hasHome) || !makes.every(hasHome)) return false;
    // What one target held bears on no other, unless it is the depth or stencil that all are tested against.
    const bearsOn = (content: Content, target: Content): boolean =>
      content === target || content.isTestBuffer || !makes.some((own) => own.content === content);
    for (const revision of makes) {
      const { content } = revision;
      if (unknown.includes(content) && !content.isTestBuffer) continue;
      made.add(revision);
      const inherits = needs.some((need) => !need.copy && guesses.has(need) && bearsOn(need.content, content));
      if (inherits || unknown.some(({ isTestBuffer }) => isTestBuffer)) guesses.add(revision);
    }
    return true;
  });

  const present = [...made].filter(
    (revision) => revision.content.dirty && revision === redo.present(revision.content) && revision.step,
  );
  const steps = stepsFor(possible, new Set(present));
  const contentsOf = (revisions: Revision[]): Set<Content> => new Set(revisions.map(({ content }) => content));
  return {
    steps,
    contents: contentsOf(present),
    guessed: contentsOf(present.filter((revision) => guesses.has(revision))),
    resources: new Set(steps.flatMap(({ needs, makes }) => [...needs, ...makes].map(({ content }) => content.owner))),
  };
}

/**
 * Makes the plan's steps again, once images and buffers have been rebuilt from their copies. A GL error means that a
 * step did not do what it had done, so then the copies stand. Returns the errors from before it began.
 */
export function redo(context: Context, { steps, contents }: Plan): Set<number> {
  const { gl } = context;
  if (!steps.length) return new Set();
  const earlier = takeErrors(gl);
  const stage = new Stage(context);
  for (const step of steps) {
    for (const need of step.needs) stage.load(need);
    step.run(stage as never);
    stage.endStep();
    for (const made of step.makes) stage.noteMade(made);
  }
  const errors = takeErrors(gl);
  errors.delete(GL.CONTEXT_LOST_WEBGL);
  const failed = (errors.size > 0 || stage.threw) && isAlive(gl);
  if (failed) for (const content of contents) content.noteLost();
  stage.close(new Set(failed ? [] : [...contents].map(({ revision }) => revision)));
  // An image that no framebuffer takes cannot be filled again, but no step has changed it either.
  for (const code of failed ? takeErrors(gl) : []) if (code !== GL.INVALID_FRAMEBUFFER_OPERATION) earlier.add(code);
  return earlier;
}
