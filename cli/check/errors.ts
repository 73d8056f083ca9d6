/** The check could not be made. The message names the cause, for the user. */
export class CannotCheck extends Error {}

const RESPONSE_MS = 30_000;

/** Playwright waits for ever on a page that is stuck in a loop. */
export async function answered<T>(question: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, RESPONSE_MS, new CannotCheck(`The page did not respond for ${RESPONSE_MS / 1000} s.`));
  });
  return Promise.race([question, silence]).finally(() => clearTimeout(timer));
}

/** Playwright's messages start with the name of its method and end with a call log. */
export function causeOf(error: unknown): string {
  const [firstLine] = String(error instanceof Error ? error.message : error).split('\n');
  return firstLine.replace(/^\w+\.\w+: /, '');
}
