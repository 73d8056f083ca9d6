import * as v from 'valibot';
import browser from 'webextension-polyfill';
import type { Request } from '../messages.ts';
import { patternOf } from '../sites.ts';

const ANSWER_MS = 5000;
const NO_ANSWER = 'The page did not answer. If it is busy or paused in the debugger, it will act when it resumes.';

const refusal = v.object({ error: v.string() });

/** Sends a request to the background. The result may come from the page, so the caller must validate it. */
export async function ask(request: Request): Promise<unknown> {
  const silence = new Promise((resolve) => setTimeout(resolve, ANSWER_MS, { error: NO_ANSWER }));
  const answer = browser.runtime.sendMessage(request);
  const outcome = await (request.type === 'command' ? Promise.race([answer, silence]) : answer);
  if (v.is(refusal, outcome)) throw new Error(outcome.error.slice(0, 1000));
  return (outcome as { value?: unknown } | undefined)?.value;
}

/** Must be called within a click. */
export async function obtainPermission(siteId: string): Promise<void> {
  const granted = await browser.permissions.request({ origins: [patternOf(siteId)] }).catch((error) => {
    if (!siteId.startsWith('file:')) throw error;
    throw new Error(
      'To use GPU Vitals on local files, allow it access to file URLs on its page in the extensions list.',
    );
  });
  if (!granted) throw new Error(`GPU Vitals was not allowed to run on ${siteId}.`);
}
