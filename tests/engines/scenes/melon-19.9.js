import * as me from 'melonjs-19.9';
import { effectScene } from './melon.js';
import { run } from './page.js';

run({ effect: effectScene(me) });
