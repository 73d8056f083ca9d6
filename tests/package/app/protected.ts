import 'gpu-vitals/auto';
import { install } from 'gpu-vitals';
import { paint } from './stripes.ts';

paint();

install().on('contextRestored', ({ recoveredBy }) => {
  document.title = recoveredBy satisfies 'layer' | 'page';
});

// @ts-expect-error A loss has no such cause.
install().on('contextLost', ({ cause }) => cause === 'lightning');

// @ts-expect-error The package's types are real, not `any`.
export const misuse = () => install({ mode: 'repair' });
