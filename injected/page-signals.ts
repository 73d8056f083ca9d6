import { noteActivity } from '../renderer-core/diagnosis/causes.ts';
import { fileCreationFailure, fileException, isOpenToExceptions } from '../renderer-core/diagnosis/exceptions.ts';
import type { Host } from '../renderer-core/host.ts';
import { parseStack } from '../renderer-core/stack.ts';
import type { Vitals } from './api.ts';

/** Passes on what diagnosis needs to know of the page beyond its WebGL calls. Returns how to stop. */
export function watchPage(vitals: Vitals, host: Host): () => void {
  const listeners = new Map<string, EventListener>();
  const listen = <T>(type: string, listener: (event: T) => void): void => {
    listeners.set(type, listener as EventListener);
    globalThis.addEventListener?.(type, listener as EventListener);
  };
  const onThrown = ({ error, reason, message, filename, lineno, colno }: ErrorEvent & PromiseRejectionEvent): void => {
    // Reading an error's stack can run code of the page's, so it waits until there is a cycle to file it under.
    if (!host.contexts().some(isOpenToExceptions)) return;
    try {
      const trace = (error ?? reason)?.stack ?? `@${filename}:${lineno}:${colno}`;
      fileException(host, message ?? `Unhandled rejection: ${reason}`, parseStack(`${trace}`));
    } catch {
      // A page can throw a value that cannot be turned into text.
    }
  };
  listen('error', onThrown);
  listen('unhandledrejection', onThrown);
  listen('visibilitychange', () => {
    if (!host.isHidden()) return;
    for (const context of host.contexts()) noteActivity(context, { kind: 'hidden', detail: 'The page was hidden.' });
  });
  // A worker's pictures may be shown here.
  vitals.on('contextCreated', ({ realm, mode }) => {
    host.flats.workersDraw ||= realm !== host.realm && mode === 'protect';
  });
  vitals.on('contextRestored', ({ realm }) => {
    if (realm !== host.realm) host.flats.checkAfterLoss();
  });
  vitals.on('contextCreationFailed', ({ realm, message, stack }) => {
    if (realm === host.realm) fileCreationFailure(host, message, stack);
  });
  return () => {
    for (const [type, listener] of listeners) globalThis.removeEventListener?.(type, listener);
  };
}
