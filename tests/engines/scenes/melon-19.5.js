import * as me from 'melonjs-19.5';
import { effectScene } from './melon.js';
import { run } from './page.js';

run({ effect: effectScene(me) });
