import { install } from './install.ts';

export const vitals = install();
