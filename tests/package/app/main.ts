import { paint } from './stripes.ts';

paint();
