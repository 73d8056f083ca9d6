import { useEffect, useState } from 'preact/hooks';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

export const formatClock = (time: number): string => clock.format(time);
export const formatDate = (time: number): string => dateAndTime.format(time);
export const formatInstant = (time: number): string =>
  `${clock.format(time)}.${String(Math.floor(time % 1000)).padStart(3, '0')}`;

/** The present time, renewed each second, or undefined unless `running`. */
export function useNow(running: boolean): number | undefined {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!running) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [running]);
  return running ? now : undefined;
}

const LASTING_MS = 1000;

/** Whether `condition` has held for a second, and so is not just a step of a reload. */
export function useLasting(condition: boolean): boolean {
  const [lasted, setLasted] = useState(false);
  useEffect(() => {
    if (!condition) return setLasted(false);
    const timer = setTimeout(setLasted, LASTING_MS, true);
    return () => clearTimeout(timer);
  }, [condition]);
  return condition && lasted;
}
